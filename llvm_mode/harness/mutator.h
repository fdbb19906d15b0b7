/* The harness's end of protocol/harness_mutator.h. */
#ifndef MOBFUZZ_HARNESS_MUTATOR_H
#define MOBFUZZ_HARNESS_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

/* Answers the fuzzer's questions until it hangs up. */
_Noreturn void mutator_serve(void);

/* Has the fuzzer's own operators change the data, and returns its new size. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#endif
