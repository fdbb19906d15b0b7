#include "mutate/byte_map.h"

#include <math.h>

#include "base/numbers.h"

/* What a stretch counts for besides when one is chosen to be halved. A light one may have a heavy
 * one inside, whose effect the rest has hidden. */
#define HIDDEN_WEIGHT 0.5

/* Data that nothing tests lies beside the bytes that announce it, and mostly after them. A
 * light stretch is seldom more than such an announcement. */
#define BESIDE_PERCENT 25u
#define BEFORE_BYTES   8u
#define AFTER_BYTES    32u

void byte_map_init(struct byte_map *map, size_t input_size)
{
    map->stretches[0] = (struct weighed_stretch){ 0, input_size, HIDDEN_WEIGHT };
    map->count = 1;
}

static double promise_of(const struct weighed_stretch *stretch)
{
    return stretch->size < 2 ? 0 : (stretch->weight + HIDDEN_WEIGHT) * sqrt((double)stretch->size);
}

bool byte_map_halve(struct byte_map *map, struct weighed_stretch halves[2])
{
    struct weighed_stretch *best = map->stretches;
    for (size_t i = 1; i < map->count; i++)
        if (promise_of(&map->stretches[i]) > promise_of(best))
            best = &map->stretches[i];
    if (map->count == 0 || promise_of(best) == 0)
        return false;
    /* At a power of two, where the fields of a binary format tend to end. */
    size_t first = 1;
    while (2 * first < best->size)
        first *= 2;
    halves[0] = (struct weighed_stretch){ best->at, first, best->weight };
    halves[1] = (struct weighed_stretch){ best->at + first, best->size - first, best->weight };
    *best = map->stretches[--map->count];
    return true;
}

void byte_map_add(struct byte_map *map, struct weighed_stretch stretch)
{
    if (stretch.weight == 0)
        return;
    if (map->count < BYTE_MAP_STRETCHES) {
        map->stretches[map->count++] = stretch;
        return;
    }
    struct weighed_stretch *lightest = map->stretches;
    for (size_t i = 1; i < map->count; i++)
        if (map->stretches[i].weight < lightest->weight)
            lightest = &map->stretches[i];
    if (lightest->weight < stretch.weight)
        *lightest = stretch;
}

static double chance_of(const struct weighed_stretch *stretch)
{
    return stretch->weight * sqrt((double)stretch->size);
}

size_t byte_map_draw(const struct byte_map *map, size_t input_size, struct rng *rng)
{
    if (map->count == 0)
        return rng_below(rng, input_size + 1);
    double left = 0;
    for (size_t i = 0; i < map->count; i++)
        left += chance_of(&map->stretches[i]);
    left *= rng_unit(rng);
    const struct weighed_stretch *drawn = map->stretches;
    while (drawn + 1 < map->stretches + map->count && left >= chance_of(drawn))
        left -= chance_of(drawn++);

    size_t at = drawn->at + rng_below(rng, drawn->size);
    if (rng_unit(rng) >= drawn->weight || rng_chance(rng, BESIDE_PERCENT))
        at += rng_below(rng, BEFORE_BYTES + AFTER_BYTES) - BEFORE_BYTES;
    return at <= input_size ? at : rng_below(rng, input_size + 1);
}
