/* Tunables of the corpus and of feedback. */
#ifndef MOBFUZZ_CONFIG_CORPUS_H
#define MOBFUZZ_CONFIG_CORPUS_H

/* Input files */

/* Skipped files named one by one, for each reason. More would scroll the rest of start-up away. */
#define SKIPPED_FILE_WARNINGS 5u

/* The queue */

/* Holds 100,000 entries of 1 KiB, and leaves most of a 512 MiB budget to the rest. */
#define QUEUE_CACHE_BYTES (128u << 20)

/* Each run pays for this many steps, of about a nanosecond, of bringing the favoured set up to
 * date. That keeps it under 1% of the time of even a very fast target. */
#define COVER_STEPS_PER_RUN 16u

/* AFL's chances of skipping an entry: any other while a favourite waits for its first visit; then
 * one that is not favoured, if it is new (after the first cycle) or old. A queue no longer than
 * SKIP_MIN_QUEUE is cheap to visit whole. */
#define SKIP_FOR_FAVOURITE_PERCENT 99u
#define SKIP_NEW_PERCENT           75u
#define SKIP_OLD_PERCENT           95u
#define SKIP_MIN_QUEUE             10u

/* The output folder */

/* AFL's line between a trial, which a fresh start overwrites, and a campaign, which it refuses to.
 */
#define OVERWRITE_MAX_SECONDS 1500u

/* AFL's caps on the files that one process saves, so that a shallow bug cannot fill the disk. */
#define CRASHES_MAX 5000u
#define HANGS_MAX   500u

/* Crashes that do not repeat are clues, and a few are as good as many. */
#define UNCONFIRMED_MAX 500u

/* Of a seed's or peer's name within an entry's. Leaves room for the other fields in 255 bytes. */
#define NAME_TEXT_MAX_BYTES 200u

/* The number and sizes of the learned tokens that AFL reads back. */
#define SAVED_TOKENS_MAX      50u
#define SAVED_TOKEN_MIN_BYTES 3u
#define SAVED_TOKEN_MAX_BYTES 32u

/* Far above what we write. They only stop a stray file from filling memory. */
#define STATS_FILE_MAX_BYTES (4u << 20)
#define STATE_FILE_MAX_BYTES (256u << 20)

/* Sync */

/* A folder can change again without its time changing, within the file system's resolution. The
 * coarsest in use is two seconds. */
#define SYNC_SETTLE_SECONDS 2u

/* A peer's file that has not been written for this long is taken to be complete. */
#define SYNC_COMPLETE_SECONDS 60u

#endif
