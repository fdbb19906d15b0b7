# `make bench` is the quick benchmark, and `make bench BENCH='COMMAND OPTION...'` any other.

BENCH ?= run --quick

# Debian's SciPy belongs to Debian's Python, whichever other comes first on PATH.
BENCH_PYTHON ?= /usr/bin/python3

REPLAY := $(BUILD)/bench/replay

.PHONY: bench bench-programs
bench: all bench-programs
	@BENCH_BUILD=$(BUILD) $(BENCH_PYTHON) -m bench $(BENCH)

BENCH_PROGRAMS := $(REPLAY)/executor $(REPLAY)/faithful $(BUILD)/bench/sync_cost/measure
bench-programs: $(BENCH_PROGRAMS) $(REPLAY)/preload.so $(REPLAY)/sampler.so $(REPLAY)/steady.so

$(BENCH_PROGRAMS): %: %.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(REPLAY)/%.so: bench/replay/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) -O2 -fPIC -shared $< -ldl -o $@
