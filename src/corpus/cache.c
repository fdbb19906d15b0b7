#include "corpus/cache.h"

#include <stdlib.h>

static void append(struct cache *cache, struct entry *entry)
{
    entry->next_cached = NULL;
    if (cache->oldest)
        cache->newest->next_cached = entry;
    else
        cache->oldest = entry;
    cache->newest = entry;
}

static void drop_bytes(struct cache *cache, struct entry *entry)
{
    cache->used_bytes -= entry->size;
    free(entry->cached);
    entry->cached = NULL;
}

void cache_put(struct cache *cache, struct entry *entry, uint8_t *bytes, size_t size)
{
    while (cache->oldest && cache->used_bytes + size > cache->limit_bytes) {
        drop_bytes(cache, cache->oldest);
        cache->oldest = cache->oldest->next_cached;
    }
    if (entry->cached)
        drop_bytes(cache, entry);
    else
        append(cache, entry);
    entry->cached = bytes;
    entry->size = (uint32_t)size;
    cache->used_bytes += size;
}
