/* Turns the counters that a run left into its record, and clears them for the next run. The
 * runtime does this for our own binaries and the fuzzer for all others. */
#ifndef MOBFUZZ_PROTOCOL_MAPS_H
#define MOBFUZZ_PROTOCOL_MAPS_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/channel.h"

/* Maps are aligned to a block, and are read in whole blocks. */
#define MAP_BLOCK_BYTES 64u

struct maps {
    uint8_t *edges;
    uint8_t *sites;
    struct gauges *gauges; /* NULL for another compiler's binary */
    uint32_t edge_count;
    uint32_t site_count;
    bool use_avx2;
    uint8_t *headroom;
    uint32_t headroom_count;
    struct selection *selection; /* may be NULL */
};

/* Slow in a virtual machine: ask once. */
bool cpu_has_avx2(void);

/* The part of the channel's maps that registered chunks use. */
struct maps maps_of_channel(struct channel *channel, bool use_avx2);

/* Fills in the record's counters. If record->has_trace is set, or the run holds something not
 * seen, sets it and writes the traces to cells, dropping any beyond room. */
void maps_collect(const struct maps *maps, const struct seen *seen, struct record *record,
                  uint32_t *cells, uint32_t room);

void maps_clear(const struct maps *maps);

#endif
