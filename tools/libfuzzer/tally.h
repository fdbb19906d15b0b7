/* The figures of libFuzzer's status lines. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_TALLY_H
#define MOBFUZZ_TOOLS_LIBFUZZER_TALLY_H

#include <stdint.h>

#include "tools/libfuzzer/fault.h"

struct tally {
    uint64_t started_ms;
    uint64_t runs;
    uint64_t edges;
    uint64_t features; /* edges' hit counts, and steps of the objectives */
    uint64_t corpus_count;
    uint64_t corpus_bytes;
    uint64_t max_len;
    uint64_t new_units;
    uint64_t slowest_seconds;
    uint64_t faults[FAULT_KIND_COUNT];
};

uint64_t tally_seconds(const struct tally *tally);

/* The event is INITED, NEW, pulse or the like. */
void tally_print(const struct tally *tally, const char *event, const char *details);

/* The one line of -fork. */
void tally_print_for_fork(const struct tally *tally, unsigned processes);

/* Call it once the harness has ended, for its peak memory. */
void tally_print_final(const struct tally *tally);

/* The processes share a corpus, so their coverage does not add up: the best one's is taken. */
struct tally tally_sum(const struct tally *tallies, unsigned count, uint64_t started_ms);

#endif
