#include "campaign/calibration.h"

#include "base/numbers.h"
#include "campaign/evaluate.h"

static size_t run_repeatedly(struct runner *runner, struct entry *entry, unsigned runs)
{
    struct campaign *campaign = runner_campaign(runner);
    const struct input *original = &campaign->mutators.original;
    const struct origin origin = { .op = "calibration", .source = entry->id };
    runner_begin(runner, "calibration", entry, (struct budget){ .runs = runs });
    runner_begin_batch(runner);
    /* The entry ran in time once, so a timeout now would only be the machine's fault. */
    runner_extend_timeout(runner, campaign->faults.hang_timeout_ms);
    for (unsigned i = 0; i < runs; i++)
        runner_add(runner, original->bytes, original->size, &origin, RUN_WANT_TRACE);
    return runner_run_all(runner);
}

uint64_t calibrate(struct runner *runner, struct entry *entry, unsigned runs)
{
    struct campaign *campaign = runner_campaign(runner);
    struct queue *queue = &campaign->store.queue;
    if (!runner_load(runner, entry))
        return 0;
    size_t done = run_repeatedly(runner, entry, runs);

    const struct run *last = NULL;
    uint64_t fastest_ns = UINT64_MAX;
    for (size_t i = 0; i < done; i++) {
        const struct run *run = runner_trial(runner, i).run;
        if (!evaluate_ended_well(campaign, &run->result))
            continue;
        if (last &&
            feedback_mark_unstable(&campaign->feedback, last->result.edges, run->result.edges))
            queue_mark_variable(queue, entry);
        fastest_ns = MIN(fastest_ns, run->result.duration_ns);
        last = run;
    }
    if (!last) {
        if (!campaign_is_finished(campaign))
            queue_disable(queue, entry);
        return 0;
    }

    /* Noise only ever adds time. But the trace must not come from whichever run was fastest, or
     * the machine's load would choose it. */
    struct run typical = *last;
    typical.result.duration_ns = fastest_ns;
    evaluate_measure(campaign, entry, &typical);
    entry->calibrated = true;
    return fastest_ns;
}

uint64_t calibrate_cold(struct runner *runner, struct entry *entry, bool fresh)
{
    struct campaign *campaign = runner_campaign(runner);
    enum executor_kind kind = executor_status(campaign->executor)->kind;
    if (kind == EXECUTOR_FORK || kind == EXECUTOR_EXEC || !runner_load(runner, entry))
        return 0;
    const uint8_t *input = campaign->mutators.original.bytes;
    size_t size = entry->size;
    if (!custom_mutators_post_process(&campaign->mutators.custom, &input, &size))
        return 0;

    struct batch batch = { .timeout_ms = campaign->faults.timeout_ms,
                           .fresh = fresh,
                           .is_check = true };
    batch_add(&batch, input, size, 0);
    if (!fresh)
        executor_restart(campaign->executor);
    campaign_check(campaign, executor_run(campaign->executor, &batch, campaign->err));
    uint64_t duration_ns = batch.runs[0].result.duration_ns;
    batch_free(&batch);
    return duration_ns;
}
