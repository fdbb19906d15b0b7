/* Starts and ends the target's first process. It leads a session of its own, so that the
 * terminal's signals miss it and its descendants can be ended with it. */
#ifndef MOBFUZZ_EXECUTOR_PROCESS_H
#define MOBFUZZ_EXECUTOR_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/wait.h"
#include "executor/target.h"

/* All zero is no process. */
struct process {
    pid_t id;
    struct process_tree *tree;
    int end_fd; /* readable once it has ended; -1 on a kernel without pidfd_open */

    /* Our ends of a fork server's pipes, or -1. */
    int control_fd;
    int status_fd;
};

/* With as_server the target gets AFL's two pipes. stderr_fd, unless 0, is its standard error. */
bool process_start(struct process *process, const struct target *target, bool as_server,
                   int stderr_fd, struct error *err);

/* True if it ends by the deadline, on the monotonic clock. Gives up early on stop_requested(). */
bool process_await_end(const struct process *process, uint64_t deadline_ns);

/* Kills it and its process group. Returns its wait status. Takes no process too. */
int process_end(struct process *process);

#endif
