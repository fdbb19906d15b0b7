/* One instance under the supervisor. Its settings are made from the common ones, which the user
 * gave. */
#ifndef MOBFUZZ_PARALLEL_INSTANCE_H
#define MOBFUZZ_PARALLEL_INSTANCE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/folder.h"
#include "report/report.h"
#include "settings/settings.h"

/* Runs one instance, and adds its folder to the list. Returns the exit status, with err filled if
 * that is EXIT_FAILURE. */
typedef int instance_main(const struct settings *settings, struct report *report,
                          struct name_list *folders, struct error *err);

/* How an instance's process ended, in memory that it shares with the supervisor. */
struct instance_exit {
    bool was_told_to_stop; /* by a signal */
    bool has_error;
    struct error error;
};

struct instance_process {
    unsigned number; /* from 0 */
    struct instance_figures *figures;
    struct instance_exit *exit;

    pid_t id; /* 0 while it is not running */
    bool is_done;
    uint64_t started_ms;
    uint64_t restart_due_ms;
    unsigned failures_in_a_row;
};

/* Names the instance in its figures, and returns the path of its folder, to be freed. */
char *instance_give_name(struct instance_process *instance, const struct settings *common);

/* Fails if the instance would refuse its folder. Check them all before any may clear its own. */
bool instance_check(const struct instance_process *instance, const struct settings *common,
                    struct error *err);

/* Starts it, or resumes it after a death. Its warnings go to log_fd, a line at a time. */
bool instance_start(struct instance_process *instance, const struct settings *common,
                    instance_main *run_instance, uint64_t elapsed_ms, int log_fd,
                    struct error *err);

#endif
