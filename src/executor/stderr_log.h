/* The target's stderr: a file in memory, from which the fuzzer reads the last words of a run that
 * has died. Unlike a pipe it needs no reader meanwhile, and never blocks. All writers share one
 * offset, which goes back to the start for each run that is not a turn of a persistent loop. */
#ifndef MOBFUZZ_EXECUTOR_STDERR_LOG_H
#define MOBFUZZ_EXECUTOR_STDERR_LOG_H

#include <stdint.h>

#include "executor/batch.h"

/* All zero is no log, which every function takes. */
struct stderr_log {
    int fd;
    uint64_t inode;
    bool is_sized; /* to STDERR_LOG_BYTES, which ulimit -f may forbid */
};

/* Gives no log if the system refuses one. */
struct stderr_log stderr_log_open(void);
void stderr_log_close(struct stderr_log *log);

void stderr_log_rewind(const struct stderr_log *log);

/* Frees all but the tail. Call it often, and during a run too, since that may print without end. */
void stderr_log_trim(const struct stderr_log *log);

/* The batch owns the copy. */
struct output_tail stderr_log_tail(const struct stderr_log *log, struct batch *batch);

#endif
