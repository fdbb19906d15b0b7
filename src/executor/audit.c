#include "executor/audit.h"

#include <stdio.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/stop.h"
#include "config.h"

/* Once this many runs are done and most of them needed a fork, reset only adds cost. */
#define RESET_TRIAL_RUNS 100

static const char *const obstacles[OBSTACLE_COUNT] = {
    [OBSTACLE_PLATFORM] = "reset needs x86-64",
    [OBSTACLE_SANITIZER] = "reset cannot restore this sanitizer",
    [OBSTACLE_THREADS] = "the program starts threads before its fork server",
    [OBSTACLE_DESCRIPTORS] = "its descriptors cannot be restored (needs /proc and Linux 5.9)",
    [OBSTACLE_MEMORY] = "its memory is too large to restore (ASan needs Linux 6.7)",
    [OBSTACLE_PROC] = "/proc/self/pagemap cannot be used",
    [OBSTACLE_SECCOMP] = "the kernel refused a seccomp filter, or a thread",
    [OBSTACLE_DEAF_LOOP] =
        ("its loop stops reading standard input after the first turn; clear the stream in each "
         "turn, as with std::cin.clear(), or use __AFL_FUZZ_TESTCASE_BUF"),
};

static const struct {
    uint32_t number;
    const char *deed;
} refused_calls[] = {
    { SYS_clone, "start a thread or a process" },
    { SYS_clone3, "start a thread or a process" },
    { SYS_execve, "execute another program" },
    { SYS_chdir, "change folder" },
    { SYS_umask, "change the umask" },
    { SYS_prlimit64, "change a limit" },
    { SYS_setitimer, "set a timer" },
    { SYS_timer_create, "set a timer" },
    { SYS_getrusage, "ask for their resource usage" },
    { SYS_tgkill, "raise a signal" },
    { SYS_munmap, "unmap memory from before main" },
    { SYS_mprotect, "protect memory from before main" },
#ifdef SYS_alarm
    { SYS_alarm, "set a timer" },
    { SYS_vfork, "start a process" },
#endif
};

static void object_to_forks(struct audit *audit, uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(refused_calls); i++) {
        if (refused_calls[i].number == number) {
            snprintf(audit->objection, sizeof audit->objection,
                     "most runs %s, which reset cannot undo", refused_calls[i].deed);
            return;
        }
    }
    if (number)
        snprintf(audit->objection, sizeof audit->objection,
                 "most runs make system call %u, which reset cannot undo", number);
    else
        snprintf(audit->objection, sizeof audit->objection, "most runs needed a fresh fork");
}

struct comparison {
    struct server *server;
    const struct run *sample;
    struct batch runs;
    struct error *err;
    bool has_failed;
};

/* A run that was not made reads as a timeout, which settles nothing. */
static struct run_result run_sample(struct comparison *comparison, enum request_mode mode)
{
    struct batch *runs = &comparison->runs;
    batch_add(runs, comparison->sample->input, comparison->sample->size, RUN_WANT_TRACE);
    while (runs->done < runs->count && !comparison->has_failed && !stop_requested()) {
        /* One long request of slow runs would pass for a stuck server. */
        uint64_t slice_end_ns = deadline_after(clock_now_ns(), EXECUTOR_SLICE_MS);
        comparison->has_failed =
            !server_run_some(comparison->server, mode, runs, slice_end_ns, comparison->err);
    }
    if (runs->done < runs->count)
        return (struct run_result){ .outcome = OUTCOME_TIMEOUT };
    return runs->runs[runs->done - 1].result;
}

static bool agree(struct run_result a, struct run_result b)
{
    return a.outcome == b.outcome && a.exit_code == b.exit_code && trace_equal(a.edges, b.edges);
}

static bool differ(struct run_result a, struct run_result b)
{
    return a.outcome != OUTCOME_TIMEOUT && b.outcome != OUTCOME_TIMEOUT && !agree(a, b);
}

/* A program may read the clock or draw random numbers, so reset is blamed only for a trace that
 * lies between two forks which agree. */
static bool is_reset_to_blame(struct comparison *comparison)
{
    struct run_result reset = run_sample(comparison, MODE_RESET);
    struct run_result fork = run_sample(comparison, MODE_FORK);
    for (unsigned repeats = 0; differ(reset, fork); repeats++) {
        if (repeats == AUDIT_REPEATS)
            return true;
        /* What one run leaves to the next may not outlast the fork that came between. */
        run_sample(comparison, MODE_RESET);
        reset = run_sample(comparison, MODE_RESET);
        if (!agree(fork, run_sample(comparison, MODE_FORK)))
            return false;
    }
    return false;
}

static bool compare_with_fork(struct audit *audit, struct comparison *comparison)
{
    uint64_t started_ns = clock_now_ns();
    audit->doubts_results = is_reset_to_blame(comparison);
    if (audit->doubts_results)
        snprintf(audit->objection, sizeof audit->objection, "reset gave other traces than fork");
    batch_free(&comparison->runs);

    audit->compared_ns = clock_now_ns();
    if (++audit->comparisons >= AUDIT_FIRST_BATCHES)
        audit->share = (struct time_share){ .percent = AUDIT_TIME_PERCENT,
                                            .spent_ns = audit->compared_ns - started_ns };
    return !comparison->has_failed;
}

/* True, with the objection set, if the runtime has said why it cannot serve this mode. */
static bool find_obstacle(struct audit *audit, const struct target *target, enum request_mode mode)
{
    uint32_t obstacle = target->memory.channel->response.obstacle;
    audit->doubts_results = obstacle == OBSTACLE_DEAF_LOOP;
    if (obstacle == OBSTACLE_NONE || obstacle >= OBSTACLE_COUNT ||
        audit->doubts_results != (mode == MODE_PERSISTENT))
        return false;
    snprintf(audit->objection, sizeof audit->objection, "%s", obstacles[obstacle]);
    return true;
}

bool audit_runs(struct audit *audit, struct server *server, enum request_mode mode,
                const struct batch *batch, size_t first, struct error *err)
{
    const struct target *target = server->target;
    if (find_obstacle(audit, target, mode) || mode != MODE_RESET)
        return true;

    const struct run *sample = NULL;
    for (const struct run *run = batch->runs + first; run < batch->runs + batch->done; run++) {
        if (run->result.outcome != OUTCOME_OK)
            continue;
        audit->runs++;
        audit->forked_runs += run->result.fresh;
        sample = run->result.fresh ? sample : run;
    }

    if (target->config.executor != EXECUTOR_RESET && audit->runs >= RESET_TRIAL_RUNS &&
        audit->forked_runs > audit->runs / 2)
        object_to_forks(audit, target->memory.channel->response.refused_call);
    else if (sample && time_share_allows(&audit->share, clock_now_ns() - audit->compared_ns))
        return compare_with_fork(
            audit,
            &(struct comparison){ .server = server,
                                  .sample = sample,
                                  .runs = { .timeout_ms = batch->timeout_ms, .is_check = true },
                                  .err = err });
    return true;
}
