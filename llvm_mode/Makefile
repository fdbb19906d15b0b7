# Builds the compiler commands, the LLVM pass and what they link into targets.
#
#   LLVM_CONFIG  the llvm-config to build against (default: the first of version 14 or newer)
#   BUILD        objects go to BUILD/llvm_mode    } relative paths count from
#   OUT          products go here                 } the top of the source tree
#   WERROR=1     warnings are errors

TOP := ..
BUILD ?= build
OUT ?= .
from_top = $(if $(filter /%,$(1)),$(1),$(TOP)/$(1))
OBJECTS := $(call from_top,$(BUILD))/llvm_mode
PRODUCTS := $(patsubst %/.,%,$(call from_top,$(OUT)))

ifneq ($(MAKECMDGOALS),clean)
include llvm.mk
endif

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
OBJCOPY ?= objcopy
WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)
C_FLAGS := -std=c17 -D_GNU_SOURCE -I$(TOP) -I$(TOP)/src $(WARNINGS) -Wshadow \
    -Wstrict-prototypes -Wmissing-prototypes -MMD -MP
PASS_FLAGS := -isystem $(LLVM_INCLUDE) $(filter-out -I% -std=%,$(LLVM_CXXFLAGS)) -std=c++17 \
    -I$(TOP) -I$(TOP)/src -fPIC $(WARNINGS) -MMD -MP

# Code that goes into targets ignores CC and CFLAGS, which may hold a sanitizer or coverage flags.
COMPILE_FOR_TARGET := $(LLVM_BIN)/clang $(C_FLAGS) -O2 -g -gdwarf-4 -fPIC -fno-stack-protector \
    -U_FORTIFY_SOURCE

objects_of = $(patsubst $(TOP)/%,$(OBJECTS)/$(1)/%.o,$(basename $(wildcard $(2:%=$(TOP)/%))))
BASE := $(call objects_of,host,src/base/*.c)
ASSEMBLER := $(call objects_of,host,llvm_mode/driver/assembler.c)
DRIVER := $(filter-out $(ASSEMBLER),$(call objects_of,host,llvm_mode/driver/*.c))
PASS := $(call objects_of,pass,llvm_mode/pass/*.cpp)
RUNTIME := $(filter-out %/libfuzzer.o,$(call objects_of,runtime,llvm_mode/runtime/*.c protocol/*.c))
HOOKS := $(call objects_of,runtime,llvm_mode/runtime/sancov*.c)
HIDDEN_HOOKS := $(call objects_of,library,llvm_mode/runtime/sancov*.c)
MAIN := $(call objects_of,harness,llvm_mode/harness/main.c)
LIBFUZZER_MAIN := $(MAIN:%.o=%_libfuzzer.o)
OPERATORS := $(call objects_of,harness,llvm_mode/harness/operators.c src/mutate/*operator[s_]*.c \
    $(patsubst %,src/mutate/%.c,byte_map dictionary floats havoc integers offsets places \
        replacement) \
    $(patsubst %,src/base/%.c,diff_range error log memory))
PRINT_HOOK := $(call objects_of,harness,llvm_mode/harness/print_hook.c)
HARNESS := $(filter-out $(MAIN) $(OPERATORS) $(PRINT_HOOK),$(call objects_of,harness, \
    llvm_mode/harness/*.c protocol/libfuzzer.c protocol/resident.c protocol/syscall.c))

include names.mk
ALIASES := $(addprefix $(PRODUCTS)/,$(COMPILER_ALIASES))
EVERYTHING := $(ALIASES) $(addprefix $(PRODUCTS)/,afl-clang-fast afl-as afl-llvm-pass.so \
    afl-llvm-rt.o afl-llvm-rt-shared.o libAFLDriver.a libFuzzingEngine.a)

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
all: $(EVERYTHING)

clean:
	$(RM) -r $(OBJECTS) $(EVERYTHING) $(PRODUCTS)/afl-binary-rt.so

# Rewritten only when its text changes, so that another LLVM rebuilds everything.
STAMP := $(OBJECTS)/llvm-in-use
$(STAMP): FORCE
	@mkdir -p $(@D) $(PRODUCTS)
	@echo '$(LLVM_BIN) $(LLVM_VERSION)' | cmp -s - $@ || echo '$(LLVM_BIN) $(LLVM_VERSION)' >$@

$(OBJECTS)/host/%.o: $(TOP)/%.c $(STAMP)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -DLLVM_BIN='"$(LLVM_BIN)"' -DLLVM_MAJOR=$(LLVM_MAJOR) $(CPPFLAGS) $(CFLAGS) \
	    -c $< -o $@

# clang loads the pass, and cannot load a sanitizer's runtime with it.
$(OBJECTS)/pass/%.o: $(TOP)/%.cpp $(STAMP)
	@mkdir -p $(@D)
	$(LLVM_BIN)/clang++ $(PASS_FLAGS) $(filter-out -fsanitize%,$(CXXFLAGS)) -c $< -o $@

$(OBJECTS)/runtime/%.o: $(TOP)/%.c $(STAMP)
	@mkdir -p $(@D)
	$(COMPILE_FOR_TARGET) -fvisibility=hidden -c $< -o $@

$(OBJECTS)/library/%.o: $(TOP)/%.c $(STAMP)
	@mkdir -p $(@D)
	$(COMPILE_FOR_TARGET) -fvisibility=hidden -DRUNTIME_FOR_SHARED_LIBRARY -c $< -o $@

# Without errno, sqrt is one instruction, so a harness need not link libm.
$(OBJECTS)/harness/%.o: $(TOP)/%.c $(STAMP)
	@mkdir -p $(@D)
	$(COMPILE_FOR_TARGET) -fno-math-errno -c $< -o $@

$(LIBFUZZER_MAIN): $(TOP)/llvm_mode/harness/main.c $(STAMP)
	@mkdir -p $(@D)
	$(COMPILE_FOR_TARGET) -DALWAYS_LIBFUZZER=true -c $< -o $@

$(OBJECTS)/libbase.a: $(BASE)
	$(RM) $@
	$(AR) rcs $@ $^

$(PRODUCTS)/afl-clang-fast: $(DRIVER) $(OBJECTS)/libbase.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

# Hard links, so that a user's symbolic link of any name still leads to the mode that they chose.
$(ALIASES): $(PRODUCTS)/afl-clang-fast
	ln -f $< $@ || cp -f $< $@

$(PRODUCTS)/afl-as: $(ASSEMBLER) $(filter %/programs.o,$(DRIVER)) $(OBJECTS)/libbase.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(PRODUCTS)/afl-llvm-pass.so: $(PASS)
	$(LLVM_BIN)/clang++ -shared $^ -o $@

# Only reserved names stay global, so that none of the runtime's can clash with a program's.
$(PRODUCTS)/afl-llvm-rt.o: $(RUNTIME)
$(PRODUCTS)/afl-llvm-rt-shared.o: $(filter-out $(HOOKS),$(RUNTIME)) $(HIDDEN_HOOKS)
$(PRODUCTS)/afl-llvm-rt.o $(PRODUCTS)/afl-llvm-rt-shared.o:
	$(LD) -r $^ -o $(OBJECTS)/$(@F)
	$(OBJCOPY) --wildcard --keep-global-symbol='__*' $(OBJECTS)/$(@F) $@

$(OBJECTS)/harness_driver.o: $(HARNESS)
$(OBJECTS)/harness_operators.o: $(OPERATORS)
$(OBJECTS)/harness_driver.o $(OBJECTS)/harness_operators.o:
	$(LD) -r $^ -o $@
	$(OBJCOPY) --wildcard --keep-global-symbol='__*' --keep-global-symbol='LLVMFuzzer*' $@

$(PRODUCTS)/libAFLDriver.a: $(MAIN)
$(PRODUCTS)/libFuzzingEngine.a: $(LIBFUZZER_MAIN)
$(PRODUCTS)/libAFLDriver.a $(PRODUCTS)/libFuzzingEngine.a: $(OBJECTS)/harness_driver.o \
    $(OBJECTS)/harness_operators.o $(PRINT_HOOK)
	$(RM) $@
	$(AR) rcs $@ $^

include $(TOP)/binary_mode/binary.mk

-include $(patsubst %.o,%.d,$(BASE) $(ASSEMBLER) $(DRIVER) $(PASS) $(RUNTIME) $(HIDDEN_HOOKS) \
    $(HARNESS) $(OPERATORS) $(PRINT_HOOK) $(MAIN) $(LIBFUZZER_MAIN))
