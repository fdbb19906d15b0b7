# The tests. scripts/run-tests builds and runs them, so that a failed build is counted too.

UNIT_TESTS := $(basename $(wildcard test/unit/test_*.c))
UNIT_SUPPORT := $(filter-out test/unit/test_%,$(wildcard test/unit/*.c))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: test test-unit test-e2e unit-programs sanitized-unit-programs

test:
	+@scripts/run-tests $(BUILD) unit e2e

test-unit test-e2e: test-%:
	+@scripts/run-tests $(BUILD) $*

unit-programs: $(UNIT_TESTS:%=$(BUILD)/%)

sanitized-unit-programs:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' unit-programs

$(UNIT_TESTS:%=$(BUILD)/%): %: %.o $(UNIT_SUPPORT:%.c=$(BUILD)/%.o) $(TOOL_LIBRARY) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -lcmocka -o $@

# The tests of the pass and the compiler commands, against each LLVM from a folder of its own.
LLVM_VERSIONS ?= 14 19 22
LLVM_TESTS = $(wildcard test/e2e/pass*.bats test/e2e/compiler*.bats)

.PHONY: test-llvm $(LLVM_VERSIONS:%=test-llvm-%)
test-llvm: $(LLVM_VERSIONS:%=test-llvm-%)

$(LLVM_VERSIONS:%=test-llvm-%): test-llvm-%: all
	$(MAKE) $(PARALLEL) -s -C llvm_mode LLVM_CONFIG=llvm-config-$* WERROR=1 \
	    BUILD=$(BUILD)/llvm-$* OUT=$(BUILD)/llvm-$*/bin
	LLVM_CONFIG=llvm-config-$* TEST_BIN=$(abspath $(BUILD)/llvm-$*/bin) \
	    scripts/run-tests $(BUILD) $(LLVM_TESTS)

.PHONY: test-cluster test-clone test-sarif test-ordeal test-sanitized sanitized-commands

test-cluster: all
	scripts/run-tests $(BUILD) test/slow/slurm.bats

test-clone:
	scripts/run-tests $(BUILD) test/slow/clone.bats

test-sarif: all
	scripts/run-tests $(BUILD) test/slow/sarif.bats

test-ordeal: all
	ORDEAL_FULL=1 BATS_TEST_TIMEOUT=3600 bats test/e2e/ordeal.bats

# The end-to-end tests, with the fuzzer and the tools themselves under the sanitizers.
SANITIZED_BIN := $(BUILD)/sanitized/bin
test-sanitized: all harnesses
	$(MAKE) $(PARALLEL) -s BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' sanitized-commands
	ln -sf afl-fuzz $(SANITIZED_BIN)/afl-mobfuzz
	ln -sf $(abspath $(COMPILER_COMMANDS) $(COMPILER_LIBRARIES) $(TOOL_LIBRARIES)) $(SANITIZED_BIN)
	TEST_SANITIZED=1 TEST_BIN=$(abspath $(SANITIZED_BIN)) scripts/run-tests $(BUILD) test/e2e/*.bats

sanitized-commands: $(addprefix $(BUILD)/bin/,afl-fuzz $(TOOL_COMMANDS))

$(BUILD)/bin/afl-fuzz: $(BUILD)/afl-fuzz.o
$(TOOL_COMMANDS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $(BUILD)/tools/%.o
$(addprefix $(BUILD)/bin/,afl-fuzz $(TOOL_COMMANDS)): $(BUILD)/test/sanitizer_options.o $(TOOL_LIBRARY) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS) -o $@
