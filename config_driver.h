/* Tunables of the compiler commands and of what they link into targets. */
#ifndef MOBFUZZ_CONFIG_DRIVER_H
#define MOBFUZZ_CONFIG_DRIVER_H

/* ---- libFuzzer harnesses ---- */

/* Inputs per process. A new process costs as much as some thousands of trivial runs, so this many
 * hide it, while a harness that leaks still gets a fresh start now and then. */
#define HARNESS_ITERATIONS 1000000u

/* ---- Coverage through -fsanitize-coverage hooks ---- */

/* GCC does not number its blocks, so edges are hashed into this many chunks per module. Four make
 * AFL's 65,536 counters; more would collide less and be slower to scan. */
#define HASHED_CHUNKS 4u

/* Chunks for trace-pc-guard, in all modules together: two million blocks, or 128 small libraries.
 * The table is in every target, so it is kept to a page or two. */
#define GUARD_CHUNKS 128u

#endif
