#include "base/hash_map.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

#define FIRST_CAPACITY 64u

struct hash_map_slot {
    uint64_t key;
    uint32_t value;
    bool is_used;
};

static struct hash_map_slot *slot_for(const struct hash_map *map, uint64_t key)
{
    size_t place = key & (map->capacity - 1);
    while (map->slots[place].is_used && map->slots[place].key != key)
        place = (place + 1) & (map->capacity - 1);
    return &map->slots[place];
}

static void grow(struct hash_map *map)
{
    struct hash_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = memory_alloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t hash_map_put(struct hash_map *map, uint64_t key, uint32_t value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct hash_map_slot *slot = slot_for(map, key);
    if (!slot->is_used) {
        *slot = (struct hash_map_slot){ key, value, true };
        map->count++;
    }
    return slot->value;
}

void hash_map_free(struct hash_map *map)
{
    free(map->slots);
    *map = (struct hash_map){ 0 };
}
