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

$(UNIT_TESTS:%=$(BUILD)/%): %: %.o $(UNIT_SUPPORT:%.c=$(BUILD)/%.o) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -lcmocka -o $@
