/* Random mutation of an entry, which is where a campaign spends most of its runs: by each of the
 * user's mutator libraries, and by our own operators. */
#include <stdio.h>

#include "stages/stage.h"

/* Choosing a splice source may mean reading a file. */
#define MUTANTS_PER_SOURCE 16u

/* What the mutants of one batch are made from. */
struct recipe {
    const struct entry *entry;
    const struct entry *source;
    struct operator_mix mix;
};

/* A library's own name for a mutation, which must last until the batch has been evaluated. */
struct description {
    char text[64];
};

static bool happens(struct rng *rng, unsigned percent)
{
    return percent > 0 && rng_chance(rng, percent);
}

/* Changes the mutant, which begins as a copy of the entry, and says how. */
static struct origin mutate(struct havoc *havoc, struct input *mutant, const struct recipe *recipe)
{
    const struct mutator *mutator = &havoc->mutator;
    struct origin origin = { .op = "havoc",
                             .source = recipe->entry->id,
                             .partner = recipe->source->id };
    if (happens(mutator->rng, recipe->mix.nesting_percent) &&
        havoc_repeat_nesting(havoc, mutant, recipe->mix.focus)) {
        origin.op = "deepen";
    } else if (happens(mutator->rng, recipe->mix.splice_diff_percent) &&
               havoc_splice_diff(mutator, mutant, recipe->entry->diff)) {
        origin.op = "graft";
        origin.has_partner = true;
        return origin;
    } else {
        origin.has_partner =
            happens(mutator->rng, recipe->mix.splice_percent) && havoc_splice(mutator, mutant);
        origin.op = origin.has_partner ? "splice" : "havoc";
        origin.stacked = havoc_mutate(havoc, mutant, recipe->mix.focus);
    }
    origin.operators = havoc->last_operators;
    return origin;
}

static void add_mutant(struct runner *runner, const struct recipe *recipe,
                       struct custom_mutator *library, struct description *description)
{
    struct mutators *mutators = runner_mutators(runner);
    const struct mutator *mutator = &mutators->havoc.mutator;
    struct input *mutant = &mutators->mutant;
    struct origin origin = { .op = description->text, .source = recipe->entry->id };
    input_load(mutant, mutators->original.bytes, mutators->original.size, mutator);
    if (!library) {
        origin = mutate(&mutators->havoc, mutant, recipe);
        custom_mutators_havoc(&mutators->custom, mutant, mutator);
    } else if (custom_mutator_fuzz(library, mutant, mutator)) {
        snprintf(description->text, sizeof description->text, "%s",
                 custom_mutator_describe(library));
    } else {
        return;
    }
    runner_add_mutant(runner, mutant->bytes, mutant->size, &origin, 0);
}

/* The library is NULL for our own operators. At least one batch is run, however late it is. */
static void run_mutants(struct runner *runner, struct entry *entry, struct budget budget,
                        struct custom_mutator *library)
{
    struct mutator *mutator = &runner_mutators(runner)->havoc.mutator;
    runner_begin(runner, library ? "custom" : "havoc", entry, budget);
    struct description descriptions[BATCH_RUNS];
    uint64_t made = 0;
    do {
        struct recipe recipe = { .entry = entry,
                                 .mix = search_operator_mix(runner_search(runner)) };
        runner_begin_batch(runner);
        for (unsigned i = 0; made < budget.runs && !runner_batch_is_full(runner); i++, made++) {
            if (i % MUTANTS_PER_SOURCE == 0)
                recipe.source = runner_lend_source(runner);
            add_mutant(runner, &recipe, library, &descriptions[runner_batch_count(runner)]);
        }
        runner_run(runner);
    } while (made < budget.runs && runner_has_time(runner));
    mutator->source_size = 0;
}

static void run_custom(struct runner *runner, UNUSED void *state, struct entry *entry,
                       struct budget budget)
{
    const struct mutators *mutators = runner_mutators(runner);
    for (size_t i = 0; i < mutators->custom.count && runner_load(runner, entry); i++) {
        struct custom_mutator *library = mutators->custom.libraries[i];
        unsigned runs = custom_mutator_fuzz_count(library, mutators->original.bytes,
                                                  mutators->original.size, (unsigned)budget.runs);
        run_mutants(runner, entry, search_budget_for_runs(runner_search(runner), runs), library);
    }
}

static void run_havoc(struct runner *runner, UNUSED void *state, struct entry *entry,
                      struct budget budget)
{
    if (!runner_settings(runner)->mutation.custom_only &&
        !runner_mutators(runner)->has_only_harness && runner_load(runner, entry))
        run_mutants(runner, entry, budget, NULL);
}

const struct stage stage_custom = { .name = "custom",
                                    .terms.length = LENGTH_ENERGY,
                                    .run = run_custom };
const struct stage stage_havoc = { .name = "havoc",
                                   .terms.length = LENGTH_ENERGY,
                                   .run = run_havoc };
