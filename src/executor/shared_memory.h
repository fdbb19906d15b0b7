/* The memory that the fuzzer shares with a target. Which compiler built the target is not known
 * until it speaks, so it is offered both our channel and AFL's segments. All of it vanishes with
 * its last user, however that one ends, and is backed only where it is touched. */
#ifndef MOBFUZZ_EXECUTOR_SHARED_MEMORY_H
#define MOBFUZZ_EXECUTOR_SHARED_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "protocol/channel.h"

struct segment {
    int id;
    uint8_t *bytes;
};

struct shared_memory {
    struct channel *channel;
    int channel_fd; /* high, so that the target's own descriptors are numbered as usual */
    struct segment afl_map;
    struct segment afl_input;
};

bool shared_memory_create(struct shared_memory *memory, struct error *err);

/* Takes one that is all zero, or that failed to be created. */
void shared_memory_free(struct shared_memory *memory);

#endif
