# The companion commands and the preloaded libraries. tools/afl-NAME.c is the main file of
# afl-NAME and tools/preload/libNAME.c is all of libNAME.so. The other folders hold what the
# commands share.

TOOL_COMMANDS := $(patsubst tools/%.c,%,$(wildcard tools/afl-*.c))
TOOL_LIBRARIES := $(patsubst tools/preload/%.c,%.so,$(wildcard tools/preload/*.c))
TOOL_SHARED_SOURCES := $(filter-out tools/preload/%,$(wildcard tools/*/*.c))
TOOL_LIBRARY := $(BUILD)/libtools.a

$(TOOL_LIBRARY): $(TOOL_SHARED_SOURCES:%.c=$(BUILD)/%.o)
	@$(AR) rcs $@.$$$$ $^ && mv $@.$$$$ $@

$(TOOL_COMMANDS): %: $(BUILD)/tools/%.o $(TOOL_LIBRARY) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

# These define libc's own functions, which the compiler must not turn into calls of each other.
# They are loaded into other people's programs, so they never bring a sanitizer along.
$(TOOL_LIBRARIES): %.so: tools/preload/%.c $(wildcard tools/preload/*.h)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fno-builtin -fno-sanitize=all \
	    -fPIC -shared $(filter %.c %.o,$^) -o $@

libcrashtrace.so: $(BUILD)/tools/preload/syscall.o
$(BUILD)/tools/preload/syscall.o: protocol/syscall.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) -O2 -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@
