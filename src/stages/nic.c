#include "stages/nic.h"

#include "base/numbers.h"
#include "base/pareto.h"
#include "campaign/evaluate.h"
#include "feedback/objectives.h"

/* Under the tuned policies the population is this many of the newest entries, and NIC ends after so
 * many generations without a find or a record. A random tenth, bred for 100 generations, is soon
 * all alike. */
#define NIC_NEWEST_PARENTS       32u
#define NIC_PATIENCE_GENERATIONS 6u

/* There, a child that does nothing new may be only this many times as fast as its ancestor. */
#define NIC_MAX_SPEEDUP 1.25

_Static_assert(NIC_POPULATION_MAX <= BATCH_RUNS, "a generation is run as one batch");

struct evolution {
    struct runner *runner;
    combination chosen;
    unsigned idle_generations;

    /* As the last generation left them. */
    uint64_t finds;
    struct objective_values records;
};

bool nic_is_enabled(const struct settings *settings)
{
    return !settings->no_nic && !settings->target.uninstrumented && !settings->mutation.custom_only;
}

static bool is_tuned(const struct runner *runner)
{
    return policy_is_tuned(runner->bandit->config.policy);
}

static void add_parent(struct runner *runner, struct nic *nic, struct entry *entry)
{
    const struct input *original = &runner->mutators->original;
    if (!entry || !entry_is_usable(entry) || !runner_load(runner, entry))
        return;
    struct nic_individual parent = { .bytes = original->bytes,
                                     .size = original->size,
                                     .origin = entry->id,
                                     .values = entry->values };
    if (is_tuned(runner))
        parent.diff = entry->diff;
    nic_add_parent(nic, &parent);
}

static void add_random_parents(struct runner *runner, struct nic *nic)
{
    const struct queue *queue = &runner->store->queue;
    size_t picked[NIC_POPULATION_MAX];
    size_t count = nic_pick_parents(queue->count, runner->rng, picked);
    for (size_t i = 0; i < count; i++)
        add_parent(runner, nic, queue->entries[picked[i]]);
}

/* The most wanted come first, since large entries may fill the population. The fastest entry is
 * left out: it is nearly always one that the program refuses at once. */
static void add_newest_parents(struct runner *runner, struct nic *nic, combination chosen)
{
    const struct queue *queue = &runner->store->queue;
    for (unsigned objective = 0; objective < OBJECTIVE_COUNT; objective++)
        if (objective != OBJECTIVE_SPEED && combination_has(chosen, objective))
            add_parent(runner, nic, queue->favoured.best[objective]);
    for (size_t age = 1; age <= MIN(queue->count, NIC_NEWEST_PARENTS); age++)
        add_parent(runner, nic, queue->entries[queue->count - age]);
}

static bool add_individual(struct runner *runner, const struct nic_individual *individual,
                           unsigned flags)
{
    const struct origin origin = { .op = "nic", .source = (uint32_t)individual->origin };
    const struct entry *ancestor = queue_find(&runner->store->queue, origin.source);
    if (ancestor->timeout_ms > runner->batch.timeout_ms)
        runner->batch.timeout_ms = ancestor->timeout_ms;
    return runner_add_mutant(runner, individual->bytes, individual->size, &origin, flags);
}

/* Speed is easiest to gain by being refused at once, and such an input leads nowhere. */
static bool gives_up_early(const struct runner *runner, const struct nic_individual *child)
{
    const struct entry *ancestor = queue_find(&runner->store->queue, (uint32_t)child->origin);
    return child->values.value[OBJECTIVE_SPEED] >
           NIC_MAX_SPEEDUP * ancestor->values.value[OBJECTIVE_SPEED];
}

/* Notes whether the generation that has just run made a find or set a record. */
static void note_progress(struct evolution *evolution)
{
    const struct runner *runner = evolution->runner;
    uint64_t finds = runner->totals.stages[STAGE_NIC].finds;
    bool is_idle = finds == evolution->finds &&
                   pareto_covers(&evolution->records, &runner->feedback.records, evolution->chosen);
    evolution->idle_generations = is_idle ? evolution->idle_generations + 1 : 0;
    evolution->finds = finds;
    evolution->records = runner->feedback.records;
}

static bool evaluate(void *context, struct nic_individual *children, size_t count)
{
    struct evolution *evolution = context;
    struct runner *runner = evolution->runner;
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
        if (is_tuned(runner)) {
            child->is_new = runner->novelties[i].reasons != 0;
            child->viable &= child->is_new || !gives_up_early(runner, child);
        }
    }
    note_progress(evolution);
    return runner_has_time(runner) &&
           (!is_tuned(runner) || evolution->idle_generations < NIC_PATIENCE_GENERATIONS);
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
    if (is_tuned(runner))
        add_newest_parents(runner, nic, chosen);
    else
        add_random_parents(runner, nic);
    struct evolution evolution = { .runner = runner, .chosen = chosen };
    nic_evolve(nic, NIC_GENERATIONS, evaluate, &evolution);
    queue_front(runner, nic);
    nic_destroy(nic);
}
