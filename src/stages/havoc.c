#include "stages/havoc.h"

#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "feedback/objectives.h"

/* The weight of each visit in the typical time of a run, which is a running geometric mean. */
#define TYPICAL_RUN_WEIGHT 0.02

/* The least effort that a visit counts as, even if a user's library made no mutant. */
#define VISIT_MIN_EFFORT 0.02

/* Mutants that share one splice source. Choosing a splice source may mean reading a file. */
#define MUTANTS_PER_SOURCE 16u

/* A custom mutator's own name for a mutation, which must last until the batch has been judged. */
struct description {
    char text[64];
};

/* Lends the mutator another entry to take blocks from, until the queue is next used. Of two drawn
 * it takes the shorter, or a few huge entries would make many mutants huge. */
static const struct entry *choose_source(struct queue *queue, struct mutator *mutator)
{
    struct entry *first = queue->entries[rng_below(mutator->rng, queue->count)];
    struct entry *second = queue->entries[rng_below(mutator->rng, queue->count)];
    struct entry *source = first->size <= second->size ? first : second;
    struct error unreadable;
    mutator->source = source->disabled ? NULL : queue_input(queue, source, &unreadable);
    mutator->source_size = mutator->source ? source->size : 0;
    mutator->source_diff = source->diff;
    return source;
}

static bool is_worth_deepening(const struct runner *runner, const struct entry *entry)
{
    const struct favoured *favoured = &runner->store->queue.favoured;
    return policy_is_tuned(runner->bandit->config.policy) &&
           combination_has(favoured->chosen, OBJECTIVE_STACK) &&
           ((entry->novelty.reasons & KEEP_STACK) || favoured->best[OBJECTIVE_STACK] == entry);
}

/* Changes the mutant, which begins as a copy of the stage's entry, and says how. */
static struct origin mutate(struct runner *runner, const struct entry *source)
{
    struct havoc *havoc = &runner->mutators->havoc;
    const struct mutator *mutator = &havoc->mutator;
    struct input *mutant = &runner->mutators->mutant;
    const struct entry *entry = runner->stage.entry;
    if (is_worth_deepening(runner, entry) && rng_chance(mutator->rng, NESTING_PERCENT) &&
        havoc_repeat_nesting(havoc, mutant, entry->diff))
        return (struct origin){ .op = "deepen",
                                .source = entry->id,
                                .operators = havoc->last_operators };
    if (rng_chance(mutator->rng, SPLICE_DIFF_PERCENT) &&
        havoc_splice_diff(mutator, mutant, entry->diff))
        return (struct origin){
            .op = "graft", .source = entry->id, .has_partner = true, .partner = source->id
        };

    struct origin origin = { .op = "havoc", .source = entry->id };
    if (rng_chance(mutator->rng, SPLICE_PERCENT) && havoc_splice(mutator, mutant)) {
        origin.op = "splice";
        origin.has_partner = true;
        origin.partner = source->id;
    }
    origin.stacked = havoc_mutate(havoc, mutant, entry->diff);
    origin.operators = havoc->last_operators;
    return origin;
}

static void add_own_mutant(struct runner *runner, const struct entry *source)
{
    struct mutators *mutators = runner->mutators;
    const struct mutator *mutator = &mutators->havoc.mutator;
    struct input *mutant = &mutators->mutant;
    const struct origin origin = mutate(runner, source);
    count_operators(runner->yields.runs, origin.operators);
    custom_mutators_havoc(&mutators->custom, mutant, mutator);
    runner_add_mutant(runner, mutant->bytes, mutant->size, &origin, 0);
}

static void add_library_mutant(struct runner *runner, struct custom_mutator *library,
                               struct description *description)
{
    struct input *mutant = &runner->mutators->mutant;
    if (!custom_mutator_fuzz(library, mutant, &runner->mutators->havoc.mutator))
        return;
    snprintf(description->text, sizeof description->text, "%s", custom_mutator_describe(library));
    const struct origin origin = { .op = description->text, .source = runner->stage.entry->id };
    runner_add_mutant(runner, mutant->bytes, mutant->size, &origin, 0);
}

/* The library is NULL for our own operators. At least one batch is run, however late it is. */
static void run_mutants(struct runner *runner, struct entry *entry, unsigned count,
                        struct custom_mutator *library)
{
    struct mutators *mutators = runner->mutators;
    struct mutator *mutator = &mutators->havoc.mutator;
    runner_begin_stage(runner, library ? STAGE_CUSTOM : STAGE_HAVOC, entry, count,
                       runner_budget_for(runner, count));
    struct description descriptions[BATCH_RUNS];
    unsigned made = 0;
    do {
        const struct entry *source = NULL;
        runner_begin_batch(runner);
        for (unsigned i = 0; made < count && !runner_batch_is_full(runner); i++, made++) {
            if (i % MUTANTS_PER_SOURCE == 0)
                source = choose_source(&runner->store->queue, mutator);
            input_load(&mutators->mutant, mutators->original.bytes, mutators->original.size,
                       mutator);
            if (library)
                add_library_mutant(runner, library, &descriptions[runner->batch.count]);
            else
                add_own_mutant(runner, source);
        }
        runner_run(runner);
    } while (made < count && runner_has_time(runner));
    mutator->source_size = 0;
}

/* A geometric mean over visits, which a few very slow entries hardly move. */
static void update_typical_run(struct runner *runner)
{
    const struct stage *stage = &runner->stage;
    if (stage->runs == 0)
        return;
    double run_ns = (double)(runner->clock.now_ns - stage->started_ns + 1) / (double)stage->runs;
    runner->typical_run_ns *= pow(run_ns / runner->typical_run_ns, TYPICAL_RUN_WEIGHT);
}

/* An entry's first visits are short, so that the next new entry need not wait for them. */
static unsigned runs_to_spend(const struct runner *runner, const struct entry *entry,
                              unsigned energy)
{
    if (!runner->store->schedule.by_promise)
        return energy;
    double runs_so_far = entry->effort * energy;
    return (unsigned)MIN(energy, MAX(FIRST_VISIT_RUNS, runs_so_far));
}

void stage_havoc(struct runner *runner, struct entry *entry, unsigned energy)
{
    if (!runner_load(runner, entry))
        return;
    uint64_t started_ns = runner->clock.now_ns;
    unsigned runs = runs_to_spend(runner, entry, energy);
    const struct input *original = &runner->mutators->original;
    const struct custom_mutators *custom = &runner->mutators->custom;
    for (size_t i = 0; i < custom->count; i++) {
        struct custom_mutator *library = custom->libraries[i];
        unsigned count = custom_mutator_fuzz_count(library, original->bytes, original->size, runs);
        run_mutants(runner, entry, count, library);
    }
    if (!runner->settings->mutation.custom_only)
        run_mutants(runner, entry, runs, NULL);

    /* By the time and not the runs, so that an entry whose mutants are slow or hang is chosen less.
     */
    double spent_ns = (double)(runner->clock.now_ns - started_ns);
    entry->effort += MAX(spent_ns / (energy * runner->typical_run_ns), VISIT_MIN_EFFORT);
    update_typical_run(runner);
}
