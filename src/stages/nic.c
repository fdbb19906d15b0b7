/* Connects mobfuzz_nic.h to the campaign. Its parents come from the queue, its children are
 * evaluated like any other run (the paper's shared pool), and its Pareto front joins the queue. */
#include "base/numbers.h"
#include "base/pareto.h"
#include "feedback/objectives.h"
#include "stages/stage.h"

/* Generations without a find or a record, after which NIC has stopped gaining. */
#define NIC_PATIENCE_GENERATIONS 6u

_Static_assert(NIC_POPULATION_MAX <= BATCH_RUNS, "a generation is run as one batch");

struct evolution {
    struct runner *runner;
    combination chosen;
    unsigned idle_generations;

    /* As the last generation left them. */
    uint64_t finds;
    struct objective_values records;
};

static bool has(const struct runner *runner, enum feature feature)
{
    return runner_search(runner)->strategy.has[feature];
}

static void add_parent(struct runner *runner, struct nic *nic, struct entry *entry)
{
    const struct input *original = &runner_mutators(runner)->original;
    if (!entry_is_usable(entry) || !runner_load(runner, entry))
        return;
    struct nic_individual parent = { .bytes = original->bytes,
                                     .size = original->size,
                                     .origin = entry->id,
                                     .values = entry->values };
    if (has(runner, FEATURE_NIC_DIFF))
        parent.diff = entry->diff;
    nic_add_parent(nic, &parent);
}

static bool add_individual(struct runner *runner, const struct nic_individual *individual,
                           unsigned flags)
{
    const struct origin origin = { .op = "nic", .source = (uint32_t)individual->origin };
    const struct entry *ancestor = queue_find(runner_queue(runner), origin.source);
    runner_extend_timeout(runner, ancestor->timeout_ms);
    return runner_add_mutant(runner, individual->bytes, individual->size, &origin, flags);
}

/* Notes whether the generation that has just run made a find or set a record. */
static void note_progress(struct evolution *evolution)
{
    const struct runner *runner = evolution->runner;
    uint64_t finds = runner_progress(runner).all_finds;
    bool is_idle =
        finds == evolution->finds &&
        pareto_covers(&evolution->records, &runner_feedback(runner)->records, evolution->chosen);
    evolution->idle_generations = is_idle ? evolution->idle_generations + 1 : 0;
    evolution->finds = finds;
    evolution->records = runner_feedback(runner)->records;
}

static bool evaluate(void *context, struct nic_individual *children, size_t count)
{
    struct evolution *evolution = context;
    struct runner *runner = evolution->runner;
    size_t child_of_run[NIC_POPULATION_MAX] = { 0 };
    runner_begin_batch(runner);
    for (size_t i = 0; i < count; i++)
        if (add_individual(runner, &children[i], 0))
            child_of_run[runner_batch_count(runner) - 1] = i;

    size_t done = runner_run(runner);
    for (size_t i = 0; i < done; i++) {
        struct trial trial = runner_trial(runner, i);
        struct nic_individual *child = &children[child_of_run[i]];
        child->viable = trial.ended_well;
        child->values = objectives_of_run(&trial.run->result);
    }
    note_progress(evolution);
    return runner_has_time(runner) && (!has(runner, FEATURE_NIC_PATIENCE) ||
                                       evolution->idle_generations < NIC_PATIENCE_GENERATIONS);
}

/* The front is run once more, because an entry needs a trace. */
static void queue_front(struct runner *runner, const struct nic *nic)
{
    struct nic_individual front[NIC_FRONT_MAX];
    size_t count = nic_front(nic, front);
    runner_begin_batch(runner);
    for (size_t i = 0; i < count; i++)
        add_individual(runner, &front[i], RUN_WANT_TRACE);

    size_t done = runner_run_all(runner);
    for (size_t i = 0; i < done; i++)
        if (runner_trial(runner, i).ended_well)
            runner_keep(runner, i);
}

static void breed_by_harness(void *harness, struct input *child, const struct mutator *mutator)
{
    harness_mutator_apply(harness, child, mutator);
}

static void run(struct runner *runner, UNUSED void *state, UNUSED struct entry *entry,
                struct budget budget)
{
    struct search *search = runner_search(runner);
    struct evolution evolution = { .runner = runner, .chosen = search->nic_objectives };
    runner_begin(runner, "nic", NULL, budget);
    struct nic *nic = nic_create(evolution.chosen, &runner_mutators(runner)->havoc.mutator,
                                 &search->nic_learning);
    struct harness_mutator *harness = runner_mutators(runner)->harness;
    if (harness && harness_mutator_mutates(harness))
        nic_use_breeder(nic, breed_by_harness, harness);
    struct entry *parents[NIC_POPULATION_MAX];
    size_t count = search_nic_parents(search, parents);
    for (size_t i = 0; i < count; i++)
        add_parent(runner, nic, parents[i]);
    nic_evolve(nic, NIC_GENERATIONS, evaluate, &evolution);
    if (search->nic_follows_drop) /* the starts on a plateau are too many for that */
        queue_front(runner, nic);
    nic_destroy(nic);
}

const struct stage stage_nic = {
    .name = "nic",
    .terms = { .trigger = TRIGGER_NIC,
               .feature = FEATURE_NIC,
               .earned = { NIC_MIN_TIME_PERCENT, NIC_TIME_PERCENT, NIC_MAX_TIME_PERCENT },
               .length = LENGTH_ROUND,
               .amount = NIC_TIME_PERCENT },
    .run = run,
};
