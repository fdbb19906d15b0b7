/* Gives each chunk its place in the maps. */
#ifndef MOBFUZZ_RUNTIME_LAYOUT_H
#define MOBFUZZ_RUNTIME_LAYOUT_H

#include <stdint.h>

#include "protocol/channel.h"

struct layout {
    struct chunk_table *table;
    uint8_t *edges;
    uint32_t edge_room; /* at least CHUNK_MAX_COUNTERS */
    uint8_t *sites;     /* MAP_MAX_SITES long; NULL leaves sites and gauges idle */
    uint8_t *headroom;  /* as long, and there if sites is */
    struct gauges *gauges;
    struct loaded_files *files; /* may be NULL */
};

/* A chunk gets the place that it had before, or else the next free one. When the map is full,
 * chunks overlap. */
void layout_place(const struct layout *layout, struct chunk *chunk);

#endif
