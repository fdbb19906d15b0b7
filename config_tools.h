/* Tunables of the companion commands. */
#ifndef MOBFUZZ_CONFIG_TOOLS_H
#define MOBFUZZ_CONFIG_TOOLS_H

/* ---- Companion commands ---- */

/* AFL's limit for one run of afl-tmin and afl-analyze. */
#define TOOL_TIMEOUT_MS 1000u

/* Often enough to look alive. Without a terminal, a job that is over sooner needs no line. */
#define PROGRESS_REDRAW_MS     200u
#define PROGRESS_FIRST_LINE_MS 2000u

/* Enough runs to hide the hand-off, and few enough that progress moves with a slow target. */
#define REPLAY_BATCH_RUNS 64u

/* Runs of the unchanged input that afl-tmin and afl-analyze use to find edges that vary by
 * themselves. An edge that varies in every second run escapes once in 128 times. */
#define REFERENCE_RUNS 8u

/* The minimiser guesses one edit further ahead for this many right guesses in a row. A wrong
 * guess wastes the rest of its batch, so at most about one run in five is wasted. */
#define SHRINK_STREAK_PER_GUESS 4u

/* AFL's coarseness for the first fill and deletion passes: blocks of 1/128 and 1/16 of the
 * input. Filling starts no finer than 4 bytes, since single bytes get a pass of their own. */
#define SHRINK_FILL_BLOCKS    128u
#define SHRINK_FILL_MIN_BYTES 4u
#define SHRINK_DELETE_BLOCKS  16u

/* A stretch that fails in one way wherever it is changed is too long for a field from here on. */
#define ANALYZE_BLOCK_MIN_BYTES 32u

/* afl-gotcpu: how long it spins, and AFL's limits for wall time as a percentage of CPU time. */
#define GOTCPU_SPIN_MS            1000u
#define GOTCPU_CAUTION_PERCENT    110u
#define GOTCPU_OVERBOOKED_PERCENT 250u

/* AFL's default for AFL_LD_LIMIT_MB. */
#define DISLOCATOR_LIMIT_MB 1024u

/* Havoc finds shorter tokens by itself, and longer operands are mostly messages. */
#define TOKENCAP_MIN_BYTES 3u
#define TOKENCAP_MAX_BYTES 32u

#endif
