/* What the harnesses for our own parsers share. They write files to the current folder. */
#ifndef MOBFUZZ_TEST_FUZZ_HARNESS_H
#define MOBFUZZ_TEST_FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, never compiled out. */
static inline void require(bool condition)
{
    if (!condition)
        abort();
}

/* A copy with a NUL after it, to be freed. */
static inline char *as_text(const uint8_t *data, size_t size)
{
    return memcpy(memory_alloc(size + 1, 1), data, size);
}

/* The same, but no word in it names a file outside the current folder. */
static inline char *as_harmless_text(const uint8_t *data, size_t size)
{
    char *text = as_text(data, size);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '/' && (i == 0 || text[i - 1] < '0' || text[i - 1] > '9'))
            text[i] = '_';
    return text;
}

static inline void put_file(const char *path, const void *bytes, size_t size)
{
    struct error err;
    require(file_write(path, bytes, size, &err));
}

#endif
