/* One member of a team: its settings, and its process. For team.c. */
#ifndef MOBFUZZ_PARALLEL_INSTANCE_H
#define MOBFUZZ_PARALLEL_INSTANCE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "parallel/supervisor.h"

/* How a member's process ended, in memory that it shares with the leader. */
struct member_exit {
    bool was_told_to_stop; /* by a signal */
    bool has_error;
    struct error error;
};

struct member {
    unsigned number; /* from 0 */
    struct member_figures *figures;
    struct member_exit *exit;

    pid_t id; /* 0 while it is not running */
    bool is_done;
    uint64_t started_ms;
    uint64_t restart_due_ms;
    unsigned failures_in_a_row;
};

/* Names the member in its figures, and returns the path of its folder, to be freed. */
char *member_give_name(struct member *member, const struct settings *team);

/* Fails if the member would refuse its folder. Check them all before any may clear its own. */
bool member_check(const struct member *member, const struct settings *team, struct error *err);

/* Starts it, or resumes it after a death. Its warnings go to log_fd, a line at a time. */
bool member_start(struct member *member, const struct settings *team, instance_main *run_instance,
                  uint64_t elapsed_ms, int log_fd, struct error *err);

#endif
