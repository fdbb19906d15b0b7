#include "base/hash.h"

/* Inlined, so that afl-fuzz needs no library but libc. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
