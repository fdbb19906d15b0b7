#include "stages/nic_stage.h"

#include "feedback/objectives.h"
#include "stages/judge.h"

_Static_assert(NIC_POPULATION_MAX <= BATCH_RUNS, "a generation is run as one batch");

bool nic_is_enabled(const struct settings *settings)
{
    return !settings->no_nic && !settings->target.uninstrumented && !settings->mutation.custom_only;
}

static void add_parents(struct runner *runner, struct nic *nic)
{
    const struct queue *queue = &runner->store->queue;
    const struct input *original = &runner->mutators->original;
    size_t picked[NIC_POPULATION_MAX];
    size_t count = nic_pick_parents(queue->count, runner->rng, picked);
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = queue->entries[picked[i]];
        if (entry_is_usable(entry) && runner_load(runner, entry))
            nic_add_parent(nic, &(struct nic_individual){ .bytes = original->bytes,
                                                          .size = original->size,
                                                          .origin = entry->id,
                                                          .values = entry->values });
    }
}

static bool add_individual(struct runner *runner, const struct nic_individual *individual,
                           unsigned flags)
{
    const struct origin origin = { .op = "nic", .source = (uint32_t)individual->origin };
    const struct entry *ancestor = queue_find(&runner->store->queue, origin.source);
    if (ancestor && ancestor->timeout_ms > runner->batch.timeout_ms)
        runner->batch.timeout_ms = ancestor->timeout_ms;
    return runner_add_mutant(runner, individual->bytes, individual->size, &origin, flags);
}

static bool evaluate(void *context, struct nic_individual *children, size_t count)
{
    struct runner *runner = context;
    size_t child_of_run[NIC_POPULATION_MAX] = { 0 };
    runner_begin_batch(runner);
    for (size_t i = 0; i < count; i++)
        if (add_individual(runner, &children[i], 0))
            child_of_run[runner->batch.count - 1] = i;

    size_t judged = runner_run(runner);
    for (size_t i = 0; i < judged; i++) {
        const struct run_result *result = &runner->batch.runs[i].result;
        struct nic_individual *child = &children[child_of_run[i]];
        child->viable = judge_wants_outcome(runner, result);
        child->values = objectives_of_run(result);
    }
    return runner_has_time(runner);
}

/* The front is run once more, because an entry needs a trace. */
static void queue_front(struct runner *runner, const struct nic *nic)
{
    struct nic_individual front[NIC_FRONT_MAX];
    size_t count = nic_front(nic, front);
    runner_begin_batch(runner);
    for (size_t i = 0; i < count; i++)
        add_individual(runner, &front[i], RUN_WANT_TRACE);

    size_t judged = runner_run_all(runner);
    for (size_t i = 0; i < judged; i++)
        if (judge_wants_outcome(runner, &runner->batch.runs[i].result))
            judge_keep(runner, i);
}

void stage_nic(struct runner *runner, struct nic_learning *learning, combination chosen)
{
    uint64_t round_left_ns = mpmab_round_deadline_ns(runner->bandit) - runner->clock.now_ns;
    runner_begin_stage(runner, STAGE_NIC, NULL, 0, round_left_ns / 100 * NIC_TIME_PERCENT);

    struct nic *nic = nic_create(chosen, &runner->mutators->havoc.mutator, learning);
    add_parents(runner, nic);
    nic_evolve(nic, NIC_GENERATIONS, evaluate, runner);
    queue_front(runner, nic);
    nic_destroy(nic);
}
