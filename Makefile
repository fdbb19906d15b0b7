# Objects go to build/. The commands stay at the top level, where AFL scripts look for them.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
PROJECT_FLAGS := -std=c17 -D_GNU_SOURCE -I. -Isrc $(WARNINGS)
LDLIBS += -lm -ldl

LIBRARY_SOURCES := $(wildcard mobfuzz_*.c src/*/*.c) $(wildcard llvm_mode/maps.c)
LIBRARY := $(BUILD)/libmobfuzz.a

.PHONY: all clean llvm_mode
all: afl-fuzz afl-mobfuzz llvm_mode

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
	$(RM) $@
	$(AR) rcs $@ $^

afl-fuzz: $(BUILD)/afl-fuzz.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

afl-mobfuzz: afl-fuzz
	ln -sf $< $@

llvm_mode:
	$(MAKE) -C llvm_mode

-include tools/tools.mk
-include $(shell find $(BUILD) -name '*.d' -not -path '$(BUILD)/llvm_mode/*/*' 2>/dev/null)
