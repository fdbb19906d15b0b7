/* What an earlier run of ours, of AFL or of AFL++ has left in an output folder. */
#ifndef MOBFUZZ_CORPUS_EARLIER_RUN_H
#define MOBFUZZ_CORPUS_EARLIER_RUN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* From its fuzzer_stats. What is not known is 0. */
struct earlier_run {
    bool has_stats;
    bool has_duration;
    uint64_t seconds;
    uint32_t timeout_ms;
    uint32_t entry_id; /* the one being fuzzed */
};

struct earlier_run earlier_run_read(const char *folder);

/* True if the folder has inputs to resume from. */
bool earlier_run_has_queue(const char *folder);

/* Fails if the run was long, or its length cannot be told. */
bool earlier_run_may_clear(const char *folder, struct error *err);

/* If it may, deletes its
 * results, but moves crashes and hangs to dated folders. Leaves files that are not a fuzzer's. */
bool earlier_run_clear(const char *folder, struct error *err);

/* Readies the folder for rows to be added to its plot_data. */
bool earlier_run_continue(const char *folder, struct error *err);

/* Deletes the markers and tokens of a queue folder, and then the folder if it is empty. */
bool earlier_run_drop_markers(const char *queue_folder, struct error *err);

#endif
