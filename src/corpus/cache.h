/* Keeps entries' bytes in memory up to a limit, and drops the oldest to make room. */
#ifndef MOBFUZZ_CORPUS_CACHE_H
#define MOBFUZZ_CORPUS_CACHE_H

#include <stddef.h>
#include <stdint.h>

#include "corpus/entry.h"

struct cache {
    size_t limit_bytes;
    size_t used_bytes;
    struct entry *oldest;
    struct entry *newest;
};

/* Takes over allocated bytes as entry->cached, and sets entry->size. They stay at least until the
 * next call, whatever the limit. */
void cache_put(struct cache *cache, struct entry *entry, uint8_t *bytes, size_t size);

#endif
