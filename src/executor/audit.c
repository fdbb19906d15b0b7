#include "executor/audit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "config.h"
#include "executor/probe.h"
#include "executor/release_cause.h"

/* For finding two inputs that a harness tells apart, on top of the audit's share of the time. */
#define LOOP_SEARCH_MS 1000

static const char *const obstacles[OBSTACLE_COUNT] = {
    [OBSTACLE_PLATFORM] = "reset needs x86-64",
    [OBSTACLE_SANITIZER] = "reset cannot restore this sanitizer",
    [OBSTACLE_DESCRIPTORS] = "its descriptors cannot be restored (needs /proc and Linux 5.9)",
    [OBSTACLE_MEMORY] = "its memory is too large to restore (ASan needs Linux 6.7)",
    [OBSTACLE_PROC] = "/proc/self/pagemap cannot be used",
    [OBSTACLE_SECCOMP] = "the kernel refused a seccomp filter, or a thread",
};

static void object_for_good(struct audit *audit, const char *reason)
{
    snprintf(audit->objection, sizeof audit->objection, "%s", reason);
    audit->is_about_speed = false;
}

static bool agree(struct run_result a, struct run_result b)
{
    return a.outcome == b.outcome && a.exit_code == b.exit_code && trace_equal(a.edges, b.edges);
}

/* The order of threads' turns is the kernel's choice. It moves counts, and the few edges of waits.
 */
static bool agree_but_for_order(struct run_result a, struct run_result b)
{
    uint32_t common = 0;
    for (uint32_t i = 0, j = 0; i < a.edges.count && j < b.edges.count;) {
        uint32_t first = cell_index(a.edges.cells[i]), second = cell_index(b.edges.cells[j]);
        common += first == second;
        i += first <= second;
        j += second <= first;
    }
    uint32_t others = a.edges.count + b.edges.count - 2 * common;
    return a.outcome == b.outcome && a.exit_code == b.exit_code && others <= common / 4;
}

static bool differ(struct run_result a, struct run_result b)
{
    return a.outcome != OUTCOME_TIMEOUT && b.outcome != OUTCOME_TIMEOUT && !agree(a, b);
}

/* A program may read the clock or draw random numbers, so reset is blamed only for a trace that
 * lies between two forks which agree. */
static bool is_reset_to_blame(struct pace *pace, struct probe *probe, const struct run *sample)
{
    struct run_result reset = probe_run(probe, sample, MODE_RESET);
    bool had_threads = probe->server->target->memory.channel->response.reset.had_threads;
    struct run_result fork = probe_run(probe, sample, MODE_FORK);
    if (fork.outcome == OUTCOME_OK)
        pace_note_pair(pace, sample->result.duration_ns, fork.duration_ns);

    if (had_threads && agree_but_for_order(reset, fork))
        return false;
    for (unsigned repeats = 0; differ(reset, fork); repeats++) {
        if (repeats == AUDIT_REPEATS)
            return true;
        /* What one run leaves to the next may not outlast the fork that came between. */
        probe_run(probe, sample, MODE_RESET);
        reset = probe_run(probe, sample, MODE_RESET);
        if (!agree(fork, probe_run(probe, sample, MODE_FORK)))
            return false;
    }
    return false;
}

static void compare_with_fork(struct audit *audit, struct probe *probe, const struct run *sample)
{
    uint64_t started_ns = clock_now_ns();
    audit->doubts_results = is_reset_to_blame(&audit->pace, probe, sample);
    if (audit->doubts_results)
        object_for_good(audit, "reset gave other traces than fork");

    audit->compared_ns = clock_now_ns();
    if (++audit->comparisons >= AUDIT_FIRST_BATCHES)
        audit->share = (struct time_share){ .percent = AUDIT_TIME_PERCENT,
                                            .spent_ns = audit->compared_ns - started_ns };
}

static void audit_speed(struct audit *audit, struct probe *probe, const struct batch *batch,
                        uint64_t upkeep_ns)
{
    uint64_t now_ns = clock_now_ns();
    enum pace_verdict verdict = pace_judge(&audit->pace, upkeep_ns, now_ns);
    if (*audit->objection) {
        if (pace_has_recovered(&audit->pace, now_ns))
            *audit->objection = '\0';
    } else if (verdict == PACE_SLOWER) {
        snprintf(audit->objection, sizeof audit->objection,
                 "restoring its memory takes longer than a fork");
    } else if (verdict == PACE_MOSTLY_FORKS) {
        char *cause = release_cause(probe, batch);
        snprintf(audit->objection, sizeof audit->objection, "most runs %s, which reset cannot undo",
                 cause);
        free(cause);
    }
    audit->is_about_speed = *audit->objection;
}

static void audit_reset(struct audit *audit, struct probe *probe, const struct batch *batch,
                        size_t first)
{
    const struct target *target = probe->server->target;
    struct response *response = &target->memory.channel->response;
    uint32_t obstacle = response->obstacle;
    if (obstacle != OBSTACLE_NONE && obstacle < OBSTACLE_COUNT) {
        object_for_good(audit, obstacles[obstacle]);
        return;
    }

    uint64_t upkeep_ns = response->reset.upkeep_ns;
    const struct run *sample = NULL;
    for (const struct run *run = batch->runs + first; run < batch->runs + batch->done; run++) {
        pace_note_run(&audit->pace, &run->result);
        if (run->result.outcome == OUTCOME_OK && !run->result.fresh)
            sample = run;
    }
    if (sample && time_share_allows(&audit->share, clock_now_ns() - audit->compared_ns))
        compare_with_fork(audit, probe, sample);
    if (!audit->doubts_results && target->config.executor != EXECUTOR_RESET)
        audit_speed(audit, probe, batch, upkeep_ns);
    response->reset.upkeep_ns = 0;
}

/* The two runs have differed as forks. A loop is deaf if, after two turns of one input, a turn of
 * the other looks like the second. The other is new to that process, so a cache would show. */
static bool is_loop_deaf(struct probe *probe, const struct run pair[2])
{
    for (unsigned repeats = 0; repeats < AUDIT_REPEATS; repeats++) {
        const struct run *one = &pair[repeats % 2];

        /* This also ends the loop's process. */
        if (!agree(one->result, probe_run(probe, one, MODE_FORK)))
            return false;
        if (one->result.outcome != OUTCOME_OK)
            continue;
        probe_run(probe, one, MODE_PERSISTENT);
        struct run_result second = probe_run(probe, one, MODE_PERSISTENT);
        struct run_result third = probe_run(probe, &pair[1 - repeats % 2], MODE_PERSISTENT);
        if (second.fresh || third.fresh || third.outcome != OUTCOME_OK || !agree(second, third))
            return false;
    }
    return true;
}

/* Forks the run's input. The first that differs from the reference settles the matter. */
static void judge_loop_by(struct audit *audit, struct probe *probe, const struct run *run)
{
    struct batch *reference = &audit->reference;
    if (reference->count > 0 && run->size == reference->runs->size &&
        memcmp(run->input, reference->runs->input, run->size) == 0)
        return;
    struct run forked = *run;
    forked.result = probe_run(probe, run, MODE_FORK);
    if (reference->count == 0 && forked.result.outcome == OUTCOME_OK) {
        batch_add(reference, run->input, run->size, 0);
        batch_set_result(reference, reference->runs, &forked.result);
    }
    if (reference->count == 0 || !differ(reference->runs->result, forked.result))
        return;

    audit->has_judged_loop = true;
    audit->doubts_results = is_loop_deaf(probe, (struct run[]){ *reference->runs, forked });
    if (audit->doubts_results)
        snprintf(audit->objection, sizeof audit->objection,
                 "its loop sees only a process's first input; open the stream in each turn, call "
                 "std::cin.clear(), or use __AFL_FUZZ_TESTCASE_BUF");
}

static void audit_loop(struct audit *audit, struct probe *probe, const struct batch *batch,
                       size_t first)
{
    if (!audit->began_ns) {
        audit->began_ns = clock_now_ns();
        audit->share = (struct time_share){ .percent = AUDIT_TIME_PERCENT,
                                            .advance_ns = LOOP_SEARCH_MS * NS_PER_MS };
    }
    for (size_t i = first; i < batch->done && !audit->has_judged_loop; i++) {
        uint64_t started_ns = clock_now_ns();
        if (!time_share_allows(&audit->share, started_ns - audit->began_ns))
            return;
        if (batch->runs[i].result.outcome == OUTCOME_OK && batch->runs[i].size > 0)
            judge_loop_by(audit, probe, &batch->runs[i]);
        audit->share.spent_ns += clock_now_ns() - started_ns;
    }
}

bool audit_runs(struct audit *audit, struct server *server, enum request_mode mode,
                const struct batch *batch, size_t first, struct error *err)
{
    const struct target *target = server->target;
    struct probe probe = probe_begin(server, batch->timeout_ms, err);
    if (mode == MODE_RESET)
        audit_reset(audit, &probe, batch, first);
    else if (server->has_our_runtime && target->config.executor != EXECUTOR_PERSISTENT)
        audit_loop(audit, &probe, batch, first);
    return probe_end(&probe);
}
