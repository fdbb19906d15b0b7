/* Tunables of the compiler commands and of what they link into targets. */
#ifndef MOBFUZZ_CONFIG_DRIVER_H
#define MOBFUZZ_CONFIG_DRIVER_H

/* ---- libFuzzer harnesses ---- */

/* Inputs per process. A new process costs as much as some thousands of trivial runs, so this many
 * hide it, while a harness that leaks still gets a fresh start now and then. */
#define HARNESS_ITERATIONS 1000000u

/* ---- Coverage through GCC's hooks ---- */

/* GCC does not number its blocks, so edges are hashed into this many chunks per module. Four make
 * AFL's 65,536 counters; more would collide less and be slower to scan. */
#define HASHED_CHUNKS 4u

/* Hashed comparison sites in each of those chunks. Programs have several edges per comparison. */
#define HASHED_SITES_PER_CHUNK 4096u

#endif
