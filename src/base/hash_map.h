/* Numbers by 64-bit keys that are already hashes. All zero is an empty map. */
#ifndef MOBFUZZ_BASE_HASH_MAP_H
#define MOBFUZZ_BASE_HASH_MAP_H

#include <stddef.h>
#include <stdint.h>

struct hash_map {
    struct hash_map_slot *slots;
    size_t capacity; /* 0, or a power of two */
    size_t count;
};

/* Returns the key's value, which is this one unless it had one before. */
uint32_t hash_map_put(struct hash_map *map, uint64_t key, uint32_t value);
void hash_map_free(struct hash_map *map);

#endif
