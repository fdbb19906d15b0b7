/* Tunables of option parsing, the host checks and the reports. */
#ifndef MOBFUZZ_CONFIG_INTERFACE_H
#define MOBFUZZ_CONFIG_INTERFACE_H

/* Options */

/* A name is suggested if it is one edit from what was typed, and one more for every so many
 * letters. Beyond three edits, one AFL variable turns into another. */
#define SPELLING_LETTERS_PER_EDIT 6
#define SPELLING_MAX_EDITS        3

/* AFL's least -m and -t. No program starts in less memory, and a shorter timeout measures the
 * scheduler. */
#define MEMORY_LIMIT_MIN_MIB  5
#define TIMEOUT_OPTION_MIN_MS 5

/* A day. The bound leaves room to multiply a timeout in 32 bits. */
#define TIMEOUT_OPTION_MAX_MS 86400000

/* AFL++'s greatest AFL_MAP_SIZE, so that no working script is refused. */
#define MAP_SIZE_OPTION_MAX (1 << 29)

/* AFL++'s limit for the name after -M or -S, which peers put into file names. */
#define INSTANCE_NAME_MAX 50

/* AFL's limit for m in -M name:n/m. */
#define INSTANCE_SHARES_MAX 1000000

/* A round shorter than a millisecond holds no run, and one longer than a week teaches nothing. */
#define ROUND_OPTION_MIN_SECONDS 0.001
#define ROUND_OPTION_MAX_SECONDS 604800

/* For --lambda and --gamma: far above any use, and low enough that scores stay finite. */
#define WEIGHT_OPTION_MAX 1000000

/* Choosing a core */

/* In a container, the processes that are pinned to a core may be out of sight. There a core counts
 * as free only if it idles for this share of a sample, which spans ten ticks of /proc/stat. */
#define CORE_SAMPLE_MS    100
#define CORE_IDLE_PERCENT 50

/* Reports */

/* The screen is redrawn, and the other reports are looked at, five times a second as in AFL. */
#define REPORT_TICK_MS 200

/* Rows of plot_data are at least this far apart, as in AFL. fuzzer_stats is rewritten as often,
 * since a script that watches it should not wait a minute for news. */
#define REPORT_FILES_MS 5000

/* plot_data gets a row this often even if no counter moves, so that a plot reaches the present. */
#define REPORT_PLOT_QUIET_MS 60000

/* The speed shown forgets the past with this time constant: steady enough to read, yet a slow
 * entry shows within a few seconds. */
#define REPORT_SPEED_MEMORY_MS 3000

/* Below this many runs per second, or this stability, the screen draws attention to the figure. */
#define REPORT_SLOW_SPEED       100
#define REPORT_UNSTABLE_PERCENT 90

/* Without a terminal, the gap between status lines is this part of the time so far, within these
 * bounds: about 55 lines in the first hour, then six an hour. */
#define REPORT_LINE_GAP_DIVISOR 10
#define REPORT_LINE_GAP_MIN_MS  5000
#define REPORT_LINE_GAP_MAX_MS  600000

/* Warnings that the screen pushed out of sight are repeated at the end, up to this many. */
#define REPORT_REPEATED_WARNINGS 5

#endif
