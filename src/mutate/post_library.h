/* AFL_POST_LIBRARY: a library that mends each mutant, say its checksum, before it is run. The
 * mended bytes are also the ones that are saved. */
#ifndef MOBFUZZ_MUTATE_POST_LIBRARY_H
#define MOBFUZZ_MUTATE_POST_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* All zero is no library, which leaves every input as it is. */
struct post_library {
    void *handle;
    const uint8_t *(*postprocess)(uint8_t *bytes, unsigned *size);
    uint8_t *copy; /* what the library is given, as it may write there */
};

/* Calls the library once, so that a broken one fails at the start. */
bool post_library_open(struct post_library *library, const char *path, struct error *err);
void post_library_close(struct post_library *library);

/* Points *bytes and *size at the mended input, which is at most INPUT_MAX_BYTES long and lasts
 * until the next call. Returns false if the library drops the input. */
bool post_library_apply(struct post_library *library, const uint8_t **bytes, size_t *size);

#endif
