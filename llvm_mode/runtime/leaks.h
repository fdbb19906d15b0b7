/* Pins a leak on the turn of __AFL_LOOP that made it, which a check at exit cannot do.
 *
 * The sanitizer decides whether it looks for leaks: with detect_leaks=0 its check returns at once.
 * Without a leak checker nothing happens here. */
#ifndef MOBFUZZ_RUNTIME_LEAKS_H
#define MOBFUZZ_RUNTIME_LEAKS_H

#include <stdbool.h>

/* True once watching has begun. The harness's main reads it. */
extern bool __mobfuzz_watches_leaks;

/* The harness's main sets this if it makes the checks itself. */
extern bool __mobfuzz_harness_watches_leaks;

/* A full check. True after the sanitizer's report. */
bool __mobfuzz_has_leaked(void);

/* Call it once, before the first input. */
void leaks_start_watching(void);

/* Aborts, after the sanitizer's report, if memory has leaked. A full check takes milliseconds, so
 * with ASan it is made only after a process's first input and after one that allocated more blocks
 * than it freed. */
void leaks_end_input(void);

#endif
