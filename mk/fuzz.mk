# MobFuzz on its own parsers, under ASan and UBSan. `make fuzz` gives each FUZZ_SECONDS.

FUZZ_SECONDS ?= 600
HARNESSES := $(basename $(notdir $(wildcard test/fuzz/*.c)))

.PHONY: fuzz $(HARNESSES:%=fuzz-%) harnesses harness-programs

harnesses: llvm_mode
	$(MAKE) BUILD=$(BUILD)/fuzz CC=./afl-clang-fast CFLAGS='-O1 $(SANITIZERS)' harness-programs

harness-programs: $(HARNESSES:%=$(BUILD)/test/fuzz/%)

DRIVER_PARSERS := $(addprefix $(BUILD)/llvm_mode/driver/,arguments.o request.o)
$(HARNESSES:%=$(BUILD)/test/fuzz/%): %: %.o $(DRIVER_PARSERS) $(TOOL_LIBRARY) $(LIBRARY)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

fuzz: $(HARNESSES:%=fuzz-%)

$(HARNESSES:%=fuzz-%): fuzz-%: all harnesses
	test/fuzz/run $(BUILD)/fuzz/test/fuzz/$* $(BUILD)/fuzz/out/$* -V $(FUZZ_SECONDS)
