# The companion commands and the preloaded libraries. tools/afl-NAME.c is the main file of
# afl-NAME and tools/libNAME.c is all of libNAME.so. The other files are shared by the commands.

TOOL_COMMANDS := $(patsubst tools/%.c,%,$(wildcard tools/afl-*.c))
TOOL_LIBRARIES := $(patsubst tools/%.c,%.so,$(wildcard tools/lib*.c))
TOOL_SHARED_SOURCES := $(filter-out tools/afl-% tools/lib%,$(wildcard tools/*.c tools/*/*.c))
TOOL_LIBRARY := $(BUILD)/libtools.a

$(TOOL_LIBRARY): $(TOOL_SHARED_SOURCES:%.c=$(BUILD)/%.o)
	@$(AR) rcs $@.$$$$ $^ && mv $@.$$$$ $@

$(TOOL_COMMANDS): %: $(BUILD)/tools/%.o $(TOOL_LIBRARY) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

# These define libc's own functions, which the compiler must not turn into calls of each other.
# They are loaded into other people's programs, so they never bring a sanitizer along.
$(TOOL_LIBRARIES): %.so: tools/%.c $(wildcard config*.h)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fno-builtin -fno-sanitize=all \
	    -fPIC -shared $< -o $@
