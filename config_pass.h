/* Tunables of the LLVM pass and of the runtime that its probes call. */
#ifndef MOBFUZZ_CONFIG_PASS_H
#define MOBFUZZ_CONFIG_PASS_H

/* Stack depth */

/* A function whose locals are smaller than this is probed only on its way to a call. Such a frame
 * cannot overflow a stack unless the function recurses. */
#define STACK_SMALL_FRAME_BYTES 256u

/* A sample this close to the visited part of a thread's or coroutine's stack belongs to it. More
 * would merge neighbouring coroutines; less would split a stack at frames in libc. */
#define STACK_GAP_BYTES (16u << 10)

/* The most stacks that are followed at once in a run. After that, the oldest are forgotten. */
#define STACK_TABLE_SIZE 64u

/* Taken as the size of the main stack under `ulimit -s unlimited`. A frame that claims to be
 * larger comes from a corrupt length. */
#define STACK_MAX_BYTES (1u << 30)

/* Comparisons */

/* The most bytes that count at one call such as strcmp. Keywords and magic numbers are shorter,
 * and each further byte could add a queue entry. */
#define COMPARE_MAX_BYTES 32u

/* The most starting places tried for one call such as strstr, which may run over a whole input. */
#define COMPARE_MAX_SEARCH_BYTES 256u

/* The most sites for one switch. All of them are updated each time it runs. */
#define COMPARE_MAX_SWITCH_SITES 16u

#endif
