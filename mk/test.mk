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
