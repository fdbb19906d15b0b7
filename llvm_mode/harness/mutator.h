/* The harness's end of protocol/harness_mutator.h. */
#ifndef MOBFUZZ_HARNESS_MUTATOR_H
#define MOBFUZZ_HARNESS_MUTATOR_H

/* Answers the fuzzer until it hangs up. */
_Noreturn void mutator_serve(void);

#endif
