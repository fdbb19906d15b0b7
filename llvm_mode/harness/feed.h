/* Hands inputs to the harness. */
#ifndef MOBFUZZ_HARNESS_FEED_H
#define MOBFUZZ_HARNESS_FEED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "llvm_mode/runtime/selective.h"

/* LLVMFuzzerTestOneInput, or what LLVMFuzzerRunDriver was given. */
typedef int test_function(const uint8_t *data, size_t size);
extern test_function *feed_test;

/* Defined by every sanitizer that watches the heap. */
int __sanitizer_get_ownership(const volatile void *pointer) __attribute__((weak));

/* With -1 a harness asks that the input not be kept. */
static inline void feed_in_place(const uint8_t *data, size_t size)
{
    if (feed_test(data, size) == -1)
        __afl_coverage_skip();
}

/* Runs a copy in a heap block of exactly its size, so that a sanitizer sees any access beyond it.
 */
void feed_copy(const uint8_t *data, size_t size);

/* The hot path. Without a sanitizer nothing is copied. */
static inline void feed_bytes(const uint8_t *data, size_t size)
{
    if (__sanitizer_get_ownership)
        feed_copy(data, size);
    else
        feed_in_place(data, size);
}

typedef void file_consumer(const char *path, const uint8_t *data, size_t size);

/* Names the file on standard error, and runs it. */
file_consumer feed_named;

/* Reads a file of any size, or all files below a folder in name order. False, after a message, if
 * any could not be read. */
bool feed_path(const char *path, file_consumer *consume);

bool is_folder(const char *path);

/* Zeroed. Exits with a message if there is no memory. */
void *allocate(size_t count, size_t item_size);

#endif
