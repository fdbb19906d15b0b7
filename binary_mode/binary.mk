# afl-binary-rt.so, for -Q. llvm_mode/Makefile includes this, since it holds the same runtime.

TRANSLATOR := $(call objects_of,runtime,binary_mode/*.c)
HAS_ZYDIS := $(shell printf '%s\n' '\#include <Zydis/Encoder.h>' '\#ifndef __x86_64__' '\#error' \
    '\#endif' | $(LLVM_BIN)/clang -E -x c - >/dev/null 2>&1 && echo yes)

ifeq ($(HAS_ZYDIS),yes)
all: $(PRODUCTS)/afl-binary-rt.so
else
all: no-translator
endif

.PHONY: no-translator
no-translator:
	@echo 'Not building afl-binary-rt.so, which needs x86-64 and Zydis 4: -Q will need afl-qemu-trace.'

# Bound at once, since a lazy binding would disturb the program's registers.
$(PRODUCTS)/afl-binary-rt.so: $(TRANSLATOR) $(filter-out %/before_main.o,$(RUNTIME))
	echo '{ global: __libc_start_main; local: *; };' >$(OBJECTS)/translator.map
	$(LLVM_BIN)/clang -shared -Wl,-z,now,-z,defs,--version-script=$(OBJECTS)/translator.map $^ -lZydis -ldl \
	    -o $@

-include $(TRANSLATOR:.o=.d)
