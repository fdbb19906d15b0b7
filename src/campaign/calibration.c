#include "campaign/calibration.h"

#include "base/numbers.h"
#include "campaign/evaluate.h"

static void run_repeatedly(struct runner *runner, struct entry *entry, unsigned runs)
{
    const struct input *original = &runner->mutators->original;
    const struct origin origin = { .op = "calibration", .source = entry->id };
    runner_begin_stage(runner, STAGE_CALIBRATE, entry, runs, 0);
    runner_begin_batch(runner);
    /* The entry ran in time once, so a timeout now would only be the machine's fault. */
    runner->batch.timeout_ms = MAX(runner->batch.timeout_ms, runner->faults.hang_timeout_ms);
    for (unsigned i = 0; i < runs; i++)
        runner_add(runner, original->bytes, original->size, &origin, RUN_WANT_TRACE);
    runner_run_all(runner);
}

uint64_t calibrate(struct runner *runner, struct entry *entry, unsigned runs)
{
    struct queue *queue = &runner->store->queue;
    if (!runner_load(runner, entry))
        return 0;
    run_repeatedly(runner, entry, runs);

    const struct run *last = NULL;
    uint64_t fastest_ns = UINT64_MAX;
    for (size_t i = 0; i < runner->judged; i++) {
        const struct run *run = &runner->batch.runs[i];
        if (!judge_wants_outcome(runner, &run->result))
            continue;
        if (last &&
            feedback_mark_unstable(&runner->feedback, last->result.edges, run->result.edges))
            queue_mark_variable(queue, entry);
        fastest_ns = MIN(fastest_ns, run->result.duration_ns);
        last = run;
    }
    if (!last) {
        if (!runner_is_finished(runner))
            queue_disable(queue, entry);
        return 0;
    }

    /* Noise only ever adds time. But the trace must not come from whichever run was fastest, or
     * the machine's load would choose it. */
    struct run typical = *last;
    typical.result.duration_ns = fastest_ns;
    judge_measure(runner, entry, &typical);
    entry->calibrated = true;
    return fastest_ns;
}

uint64_t calibrate_cold(struct runner *runner, struct entry *entry, bool fresh)
{
    enum executor_kind kind = executor_status(runner->executor)->kind;
    if (kind == EXECUTOR_FORK || kind == EXECUTOR_EXEC || !runner_load(runner, entry))
        return 0;
    const uint8_t *input = runner->mutators->original.bytes;
    size_t size = entry->size;
    if (!custom_mutators_post_process(&runner->mutators->custom, &input, &size))
        return 0;

    struct batch batch = { .timeout_ms = runner->timeout_ms, .fresh = fresh, .is_check = true };
    batch_add(&batch, input, size, 0);
    if (!fresh)
        executor_restart(runner->executor);
    runner_check(runner, executor_run(runner->executor, &batch, runner->err));
    uint64_t duration_ns = batch.runs[0].result.duration_ns;
    batch_free(&batch);
    return duration_ns;
}

void stage_calibrate(struct runner *runner, struct entry *entry)
{
    if (!entry->calibrated)
        calibrate(runner, entry, CALIBRATION_FAST_RUNS);
}
