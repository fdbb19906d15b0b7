#include "campaign/faults.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "corpus/crash_report.h"
#include "corpus/layout.h"

void faults_free(struct faults *faults)
{
    fault_history_free(&faults->merely_slow);
    overflows_free(&faults->overflows);
    batch_free(&faults->rerun);
}

/* Runs one input in a fresh process. *result is NULL if a stop signal came first. */
static bool rerun(struct faults *faults, const struct run *run, uint32_t timeout_ms,
                  const struct run_result **result, struct error *err)
{
    struct batch *batch = &faults->rerun;
    batch_clear(batch);
    batch->fresh = true;
    batch->timeout_ms = timeout_ms;
    batch_add(batch, run->input, run->size, RUN_WANT_TRACE);
    bool ok = executor_run(faults->executor, batch, err);
    *result = batch->done > 0 ? &batch->runs[0].result : NULL;
    return ok;
}

static bool can_afford_rerun(const struct faults *faults)
{
    return time_share_allows(&faults->reruns, clock_now_ns() - faults->started_ns);
}

static bool was_setting_record(const struct faults *faults, const struct run_result *result)
{
    combination records = feedback_slow_records(faults->feedback, result);
    if (!overflows_wants(&faults->overflows, result))
        records &= ~combination_of(faults->overflows.objective);
    return records != 0;
}

static bool may_be_new_hang(const struct faults *faults, struct trace edges)
{
    return findings_wants(faults->findings, FINDING_HANG, edges) &&
           (edges.count == 0 || fault_history_is_new(&faults->merely_slow, edges));
}

static bool save(struct faults *faults, enum finding_kind kind, const struct run *run,
                 const struct origin *origin, struct error *err)
{
    return findings_save(faults->findings, kind, run->input, run->size, &run->result, origin, err);
}

static bool rerun_at_hang_limit(struct faults *faults, struct run *run, struct batch *batch,
                                const struct origin *origin, struct error *err)
{
    const struct run_result *again = NULL;
    uint32_t limit_ms = MAX(batch->timeout_ms, faults->hang_timeout_ms);
    if (!rerun(faults, run, limit_ms, &again, err))
        return false;
    if (!again)
        return true;

    bool is_slow = again->duration_ns > batch->timeout_ms * NS_PER_MS;
    if (again->outcome == OUTCOME_TIMEOUT) {
        faults->reruns.spent_ns += limit_ms * NS_PER_MS;
        if (again->fresh)
            return save(faults, FINDING_HANG, run, origin, err);
        fault_history_add(&faults->merely_slow, run->result.edges); /* it is so only under -Q */
        return true;
    }
    faults->reruns.spent_ns += again->duration_ns;
    if (again->outcome == OUTCOME_OK && is_slow && !was_setting_record(faults, again))
        fault_history_add(&faults->merely_slow, run->result.edges);
    else
        batch_set_result(batch, run, again);
    return true;
}

bool faults_examine_timeout(struct faults *faults, struct run *run, struct batch *batch,
                            const struct origin *origin, struct error *err)
{
    bool may_be_hang = may_be_new_hang(faults, run->result.edges);
    if (may_be_hang && run->result.fresh && batch->timeout_ms >= faults->hang_timeout_ms)
        return save(faults, FINDING_HANG, run, origin, err);
    if ((may_be_hang || was_setting_record(faults, &run->result)) && can_afford_rerun(faults))
        return rerun_at_hang_limit(faults, run, batch, origin, err);
    if (!faults->retry_timeouts)
        return true;

    const struct run_result *again = NULL;
    if (!rerun(faults, run, batch->timeout_ms, &again, err))
        return false;
    if (again && again->outcome != OUTCOME_TIMEOUT)
        batch_set_result(batch, run, again);
    return true;
}

static void run_crash_command(const char *command)
{
    char *const argv[] = { "sh", "-c", (char *)command, NULL };
    pid_t shell = 0;
    if (posix_spawn(&shell, "/bin/sh", NULL, NULL, argv, environ) != 0 ||
        waitpid(shell, NULL, 0) != shell)
        log_warning("Cannot run the -I command: %s", command);
}

static bool wants_crash(const struct faults *faults, const struct run_result *result)
{
    if (overflows_is_one(&faults->overflows, result))
        return overflows_wants(&faults->overflows, result);
    return findings_wants(faults->findings, FINDING_CRASH, result->edges);
}

/* Returns the edges by which the findings are to know the crash. An overflow has none, or its many
 * paths would make other crashes look familiar. */
static struct trace note_crash(struct faults *faults, const struct run_result *result)
{
    faults->has_crash = true;
    if (!overflows_is_one(&faults->overflows, result))
        return result->edges;
    overflows_remember(&faults->overflows, result);
    return (struct trace){ 0 };
}

static bool save_crash(struct faults *faults, const struct run *run, const struct origin *origin,
                       struct error *err)
{
    const struct finding_folder *crashes = &faults->findings->of[FINDING_CRASH];
    size_t saved_before = crashes->saved;
    struct run crash = *run;
    crash.result.edges = note_crash(faults, &run->result);
    if (!save(faults, FINDING_CRASH, &crash, origin, err))
        return false;
    if (crashes->saved == saved_before)
        return true;

    if (run->result.out_of_memory && !faults->has_told_of_memory)
        log_warning("An input took more memory than --resident-limit allows. Such inputs are saved "
                    "as crashes, with sig:09.");
    faults->has_told_of_memory |= run->result.out_of_memory;
    if (faults->crash_command)
        run_crash_command(faults->crash_command);
    return true;
}

/* A job scheduler or a shutdown signals every process, and the kernel kills some for their memory.
 */
static bool may_come_from_outside(const struct run_result *result)
{
    int number = result->signal;
    return !result->out_of_memory &&
           (number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGKILL);
}

static bool save_unconfirmed(struct faults *faults, const struct run *run,
                             const struct origin *origin, struct error *err)
{
    const struct finding_folder *unconfirmed = &faults->findings->of[FINDING_UNCONFIRMED];
    size_t saved_before = unconfirmed->saved;
    bool ok = save(faults, FINDING_UNCONFIRMED, run, origin, err);
    if (saved_before == 0 && unconfirmed->saved > 0) {
        char *ending = crash_report_ending(&run->result);
        log_warning(
            "The program %s, but that was not confirmed in a fresh process. Such inputs are "
            "kept in unconfirmed/, and what they printed in " REPORTS_FOLDER "/.",
            ending);
        free(ending);
    }
    return ok;
}

bool faults_examine_crash(struct faults *faults, const struct run *run, const struct origin *origin,
                          struct error *err)
{
    /* By itself the program may well run to its end. */
    if (run->result.lost_server)
        return faults->findings->of[FINDING_UNCONFIRMED].count >= SEQUENCES_MAX ||
               save_unconfirmed(faults, run, origin, err);
    if (!wants_crash(faults, &run->result))
        return true;
    /* Logging operands takes stack, and reads more of an operand than the program may. */
    if (run->result.fresh && !may_come_from_outside(&run->result) &&
        !(run->flags & RUN_WANT_OPERANDS))
        return save_crash(faults, run, origin, err);

    /* A crash like one that did not repeat seldom repeats either, and there may be no end of them.
     */
    bool is_doubtful = !fault_history_is_new(&faults->findings->of[FINDING_UNCONFIRMED].history,
                                             run->result.edges);
    if (is_doubtful && !can_afford_rerun(faults))
        return save_unconfirmed(faults, run, origin, err);

    const struct run_result *again = NULL;
    uint64_t started_ns = clock_now_ns();
    uint32_t limit_ms = MAX(faults->hang_timeout_ms, faults->timeout_ms) +
                        2 * (run->result.duration_ns / NS_PER_MS);
    stop_postpone(true); /* or the crash would get the wrong label */
    bool ok = rerun(faults, run, limit_ms, &again, err);
    stop_postpone(false);
    if (is_doubtful)
        faults->reruns.spent_ns += clock_now_ns() - started_ns;
    if (again && again->outcome == OUTCOME_CRASH && !again->lost_server)
        return save_crash(faults, run, origin, err);
    if (stop_requested() && may_come_from_outside(&run->result))
        return ok;
    return save_unconfirmed(faults, run, origin, err) && ok;
}

static bool recall_kind(struct faults *faults, enum finding_kind kind, enum outcome outcome,
                        uint32_t timeout_ms, struct error *err)
{
    const struct input_list *older = &faults->findings->of[kind].older;
    bool ok = true;
    for (size_t i = 0; ok && i < older->count && !stop_requested(); i++) {
        struct error unreadable;
        struct run run = { 0 };
        uint8_t *bytes = file_read(older->files[i].path, INPUT_MAX_BYTES, &run.size, &unreadable);
        if (!bytes)
            continue;
        run.input = bytes;
        const struct run_result *result = NULL;
        ok = rerun(faults, &run, timeout_ms, &result, err);
        if (result && result->outcome == outcome) {
            struct trace edges = kind == FINDING_CRASH ? note_crash(faults, result) : result->edges;
            if (edges.count > 0)
                findings_remember(faults->findings, kind, edges);
        }
        free(bytes);
    }
    return ok;
}

bool faults_recall(struct faults *faults, struct error *err)
{
    uint32_t timeout_ms = faults->timeout_ms;
    uint32_t crash_limit_ms = MAX(timeout_ms, faults->hang_timeout_ms);
    return recall_kind(faults, FINDING_CRASH, OUTCOME_CRASH, crash_limit_ms, err) &&
           recall_kind(faults, FINDING_HANG, OUTCOME_TIMEOUT, timeout_ms, err);
}
