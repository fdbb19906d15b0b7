/* A set of 64-bit values that are already hashes. All zero is an empty set. */
#ifndef MOBFUZZ_BASE_HASH_SET_H
#define MOBFUZZ_BASE_HASH_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_set {
    uint64_t *slots; /* 0 marks a free one */
    size_t capacity; /* 0, or a power of two */
    size_t count;
    bool has_zero;
};

bool hash_set_has(const struct hash_set *set, uint64_t hash);
bool hash_set_has_all(const struct hash_set *set, const struct hash_set *others);
void hash_set_add(struct hash_set *set, uint64_t hash);
void hash_set_free(struct hash_set *set);

#endif
