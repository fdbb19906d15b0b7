/* What the runtime and our harness driver ask of each other. Both are in the executable. */
#ifndef MOBFUZZ_RUNTIME_HARNESS_H
#define MOBFUZZ_RUNTIME_HARNESS_H

#include <stdint.h>

/* The driver's: which mutators the harness has, in the bits of protocol/harness_mutator.h. */
uint32_t __mobfuzz_harness_mutators(void) __attribute__((weak, visibility("default")));

/* The runtime's: lifts the fuzzer's time limit from this run, so that a report is not cut short. */
void __mobfuzz_stop_clock(void);

/* The driver's, for which the runtime has an idle stand-in: a sanitizer prints a piece of a report.
 * The pass makes a program's own __sanitizer_on_print call this, and defines the mark beside it. */
void __mobfuzz_on_print(void);
extern const char __mobfuzz_has_print_hook;

#endif
