#include "base/hash_set.h"

#include <stdlib.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 64 };

/* The slot that holds the hash, or the free one where it belongs. */
static uint64_t *find_slot(uint64_t *slots, size_t capacity, uint64_t hash)
{
    size_t i = hash & (capacity - 1);
    while (slots[i] != 0 && slots[i] != hash)
        i = (i + 1) & (capacity - 1);
    return &slots[i];
}

static void grow(struct hash_set *set)
{
    size_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    uint64_t *slots = memory_alloc(capacity, sizeof *slots);
    for (size_t i = 0; i < set->capacity; i++) {
        if (set->slots[i] != 0)
            *find_slot(slots, capacity, set->slots[i]) = set->slots[i];
    }
    free(set->slots);
    set->slots = slots;
    set->capacity = capacity;
}

bool hash_set_has(const struct hash_set *set, uint64_t hash)
{
    if (hash == 0)
        return set->has_zero;
    return set->capacity > 0 && *find_slot(set->slots, set->capacity, hash) == hash;
}

bool hash_set_has_all(const struct hash_set *set, const struct hash_set *others)
{
    for (size_t i = 0; i < others->capacity; i++)
        if (others->slots[i] != 0 && !hash_set_has(set, others->slots[i]))
            return false;
    return set->has_zero || !others->has_zero;
}

void hash_set_add(struct hash_set *set, uint64_t hash)
{
    if (hash_set_has(set, hash))
        return;
    set->count++;
    if (hash == 0) {
        set->has_zero = true;
        return;
    }
    if (2 * set->count > set->capacity)
        grow(set);
    *find_slot(set->slots, set->capacity, hash) = hash;
}

void hash_set_free(struct hash_set *set)
{
    free(set->slots);
    *set = (struct hash_set){ 0 };
}
