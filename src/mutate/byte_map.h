/* How much each stretch of an input matters to something, as far as that has been tested. Stretches
 * are halved, the most promising first, and those that do not matter are forgotten. */
#ifndef MOBFUZZ_MUTATE_BYTE_MAP_H
#define MOBFUZZ_MUTATE_BYTE_MAP_H

#include <stdbool.h>
#include <stddef.h>

#include "base/rng.h"

#define BYTE_MAP_STRETCHES 128u

struct weighed_stretch {
    size_t at;
    size_t size;
    double weight; /* up to 1 */
};

struct byte_map {
    struct weighed_stretch stretches[BYTE_MAP_STRETCHES];
    size_t count;
};

void byte_map_init(struct byte_map *map, size_t input_size);

/* Takes out the stretch that most deserves it, and writes its halves, which the caller is to weigh
 * and add. False if none can be halved. */
bool byte_map_halve(struct byte_map *map, struct weighed_stretch halves[2]);

/* A full map drops its lightest. */
void byte_map_add(struct byte_map *map, struct weighed_stretch stretch);

/* A position from 0 to the input's size, mostly in or just after a heavy stretch. */
size_t byte_map_draw(const struct byte_map *map, size_t input_size, struct rng *rng);

#endif
