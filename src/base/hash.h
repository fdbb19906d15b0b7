/* The one hash function for inputs and traces. Its values are the same on every machine. */
#ifndef MOBFUZZ_BASE_HASH_H
#define MOBFUZZ_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size);

#endif
