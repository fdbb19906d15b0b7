/* Hands inputs to LLVMFuzzerTestOneInput. Names are prefixed for the linker, since they share it
 * with the user's. */
#ifndef MOBFUZZ_HARNESS_FEED_H
#define MOBFUZZ_HARNESS_FEED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Defined by every sanitizer that watches the heap. */
int __sanitizer_get_ownership(const volatile void *pointer) __attribute__((weak));

/* Runs a copy in a heap block of exactly its size, so that a sanitizer sees any access beyond it.
 */
void feed_copy(const uint8_t *data, size_t size) __asm__("__mobfuzz_feed_copy");

/* The hot path. Without a sanitizer nothing is copied. */
static inline void feed_bytes(const uint8_t *data, size_t size)
{
    if (__sanitizer_get_ownership)
        feed_copy(data, size);
    else
        LLVMFuzzerTestOneInput(data, size);
}

/* Runs a file of any size, or all files below a folder in name order, and names each on standard
 * error first. False, after a message, if any could not be read. */
bool feed_path(const char *path) __asm__("__mobfuzz_feed_path");

#endif
