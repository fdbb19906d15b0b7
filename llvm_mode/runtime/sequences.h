/* Reads the strings, views and containers of the C++ library, for the probes at its calls. The
 * layouts are fixed by the ABIs of libstdc++ and libc++. Nothing here calls libc. */
#ifndef MOBFUZZ_RUNTIME_SEQUENCES_H
#define MOBFUZZ_RUNTIME_SEQUENCES_H

#include <stddef.h>

#include "protocol/instrumentation.h"

struct sequence {
    const uint8_t *bytes;
    size_t size; /* of a C string, no more than one beyond OPERAND_MAX_BYTES */
};

struct sequence sequence_read(enum sequence_shape shape, const void *address, uint64_t extent);

/* Writes the addresses of a container's keys, as many as there is room for. Returns how many. */
size_t container_keys(enum container_shape shape, const void *container, const void **keys,
                      size_t room);

#endif
