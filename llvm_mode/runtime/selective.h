/* What AFL++'s __AFL_COVERAGE macros call. protocol/selection.h says how they work. */
#ifndef MOBFUZZ_RUNTIME_SELECTIVE_H
#define MOBFUZZ_RUNTIME_SELECTIVE_H

#include <stdint.h>

void __afl_coverage_on(void);
void __afl_coverage_off(void);

/* Drops the edges and comparisons of this run so far. */
void __afl_coverage_discard(void);

/* Unless this run dies, it ends with an empty trace and no counters. */
void __afl_coverage_skip(void);

/* Every run begins with coverage off. */
void __mobfuzz_coverage_start_off(void);

/* The value becomes the hit count of an edge that belongs to the calling place and the id. */
void __afl_coverage_interesting(uint8_t value, uint32_t id);

#endif
