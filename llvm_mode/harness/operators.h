/* LLVMFuzzerMutate, made of the fuzzer's own operators. It is an archive member by itself, with a
 * copy of those, so that only a harness that calls it carries them. */
#ifndef MOBFUZZ_HARNESS_OPERATORS_H
#define MOBFUZZ_HARNESS_OPERATORS_H

#include "protocol/harness_mutator.h"

/* Returns the data's new size, which is from 1 to max_size unless that is 0. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Takes a message's seed, or else keeps a pointer to its array. Absent if that member is. */
void __mobfuzz_operators_hear(const struct mutator_message *message, void *bytes)
    __attribute__((weak));

#endif
