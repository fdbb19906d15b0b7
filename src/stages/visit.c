#include "stages/visit.h"

#include "base/numbers.h"
#include "base/stop.h"

struct entry *visit_begin(struct runner *runner)
{
    if (runner_is_finished(runner))
        return NULL;
    struct store *store = runner->store;
    struct entry *entry =
        schedule_next(&store->schedule, &store->queue, runner->totals.runs, runner->rng);
    if (!entry) {
        error_set(runner->err, "No usable entry is left in the queue",
                  "every entry now crashes, hangs or has lost its file");
        runner_check(runner, error_remedy(runner->err, "check that the target has not changed"));
        return NULL;
    }
    if (overflows_allow_visit(&runner->faults.overflows, entry, runner->clock.now_ns) &&
        mutators_accept(runner->mutators, &store->queue, entry))
        return entry;
    queue_mark_fuzzed(&store->queue, entry);
    entry->effort += 1; /* or it would be chosen again at once */
    runner_idle(runner);
    return NULL;
}

unsigned visit_energy(struct runner *runner, const struct entry *entry)
{
    const struct queue *queue = &runner->store->queue;
    double usable = (double)MAX(queue->usable, 1);
    const struct mpmab_visit visit = {
        .exploring = queue->favoured.pending > 0,
        .values = entry->values,
        .records = favoured_records_of(&queue->favoured, entry),
        .run_time = (double)entry->cost,
        .mean_run_time = (double)queue->total_cost / usable,
        .edges = entry->edge_count,
        .mean_edges = (double)queue->total_edges / usable,
        .depth = entry->depth,
        .cycles_late = entry->cycles_late,
    };
    return mpmab_energy(runner->bandit, &visit, runner->clock.now_ns);
}

void visit_end(struct runner *runner, struct entry *entry)
{
    struct store *store = runner->store;
    const struct stop_settings *stop = &runner->settings->stop;
    skip_clear();
    queue_mark_fuzzed(&store->queue, entry);
    entry->cycles_late = 0;

    bool nothing_left = store->queue.pending == 0 &&
                        store->schedule.cycles_without_finds > DONE_CYCLES_WITHOUT_FINDS;
    runner_finish_if(runner, stop->when_done && nothing_left, "nothing is left to find");
    runner_finish_if(runner, stop->after_one_entry, "one entry was fuzzed");
}
