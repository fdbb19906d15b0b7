/* Holds one run to its limits of time and memory, where no server of ours does that.
 *
 *     while (!has_ended_by(run_watch_next_look_ns(&watch)) && run_watch_goes_on(&watch))
 *         continue;
 */
#ifndef MOBFUZZ_EXECUTOR_RUN_WATCH_H
#define MOBFUZZ_EXECUTOR_RUN_WATCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "executor/stderr_log.h"

struct run_watch {
    pid_t id;
    const struct stderr_log *stderr_log;
    uint32_t timeout_ms;           /* 0 is no limit */
    uint64_t resident_limit_bytes; /* likewise */
    uint64_t deadline_ns;
    uint64_t last_look_ns;

    /* Why it has ended, unless the run has. A stop signal counts as late. */
    bool is_late;
    bool is_greedy;
};

struct run_watch run_watch_begin(pid_t id, const struct stderr_log *stderr_log, uint32_t timeout_ms,
                                 uint64_t resident_limit_bytes);
uint64_t run_watch_next_look_ns(const struct run_watch *watch);
bool run_watch_goes_on(struct run_watch *watch);

#endif
