# make           builds the commands        make test      unit and end-to-end tests
# make deps      installs what is missing   make lint      formatting and static checks
# make demo      fuzzes an example parser   make bench     measures MobFuzz beside its peers
# make install   PREFIX=... DESTDIR=...     make deb       builds a Debian package
# make uninstall                            make clean
#
# Objects go to build/. The commands stay at the top level, where AFL scripts look for them.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
PROJECT_FLAGS := -std=c17 -D_GNU_SOURCE -I. -Isrc $(WARNINGS)
LDLIBS += -lm -ldl

LIBRARY_SOURCES := $(wildcard mobfuzz_*.c src/*/*.c src/*/*/*.c protocol/*.c)
LIBRARY := $(BUILD)/libmobfuzz.a

# What llvm_mode/Makefile makes.
include llvm_mode/names.mk
COMPILER_COMMANDS := afl-clang-fast $(COMPILER_ALIASES) afl-as
COMPILER_LIBRARIES := afl-llvm-pass.so afl-llvm-rt.o afl-llvm-rt-shared.o libAFLDriver.a \
                      libFuzzingEngine.a
TRANSLATOR_LIBRARY := afl-binary-rt.so

# For a recipe's own make: all cores, unless the user has chosen a number.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
MAKEFLAGS += --no-print-directory

.PHONY: all clean demo llvm_mode
.DELETE_ON_ERROR:
all: afl-fuzz afl-mobfuzz llvm_mode

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# Made under another name, so that no member outlives its source and nobody links half an archive.
$(LIBRARY): $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
	@$(AR) rcs $@.$$$$ $^ && mv $@.$$$$ $@

-include tools/tools.mk
all: $(TOOL_COMMANDS) $(TOOL_LIBRARIES)

afl-fuzz: $(BUILD)/afl-fuzz.o $(TOOL_LIBRARY) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

afl-mobfuzz: afl-fuzz
	ln -sf $< $@

llvm_mode:
	$(MAKE) -C llvm_mode

demo:
	@echo 'Building MobFuzz...'
	+@$(MAKE) $(PARALLEL) -s all
	@examples/demo $(BUILD)/demo

clean:
	$(RM) -r $(BUILD)
	$(RM) afl-fuzz afl-mobfuzz $(COMPILER_COMMANDS) $(COMPILER_LIBRARIES) $(TOOL_COMMANDS) \
	    $(TOOL_LIBRARIES) $(TRANSLATOR_LIBRARY)

include mk/bench.mk mk/deps.mk mk/install.mk mk/lint.mk mk/test.mk mk/fuzz.mk
-include $(wildcard $(addprefix $(BUILD)/,*.d src/*/*.d src/*/*/*.d protocol/*.d tools/*.d \
                                          tools/*/*.d bench/*/*.d test/*/*.d))
