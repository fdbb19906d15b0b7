/* Mutation of an entry by the harness's own LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver.
 */
#include "base/numbers.h"
#include "mutate/operand_tokens.h"
#include "stages/stage.h"

/* They share a second parent, and one hand-off. */
#define MUTANTS_PER_QUESTION 64u

/* A crossover alone gets this part of the runs that havoc does. */
#define CROSS_OVER_DIVISOR 4u

/* What the entry is compared with serves the harness's calls of LLVMFuzzerMutate. The run is made
 * in any case, so that a limit on runs is reached even if the harness makes no mutants. */
static void run_entry(struct runner *runner, struct hash_set *known_tokens,
                      const struct origin *origin)
{
    struct mutators *mutators = runner_mutators(runner);
    const struct input *original = &mutators->original;
    bool teaches = harness_mutator_uses_operators(mutators->harness);
    runner_begin_batch(runner);
    runner_add(runner, original->bytes, original->size, origin, teaches ? RUN_WANT_OPERANDS : 0);
    if (runner_run_all(runner) == 0 || !teaches)
        return;
    struct comparisons comparisons = runner_trial(runner, 0).run->result.comparisons;
    dictionary_learn_operands(&mutators->dictionary, known_tokens, comparisons, original);
    harness_mutator_teach(mutators->harness, &mutators->dictionary, comparisons);
}

static void add_mutants(struct runner *runner, const struct origin *origin, unsigned count)
{
    struct mutators *mutators = runner_mutators(runner);
    struct mutator *mutator = &mutators->havoc.mutator;
    runner_lend_source(runner);
    harness_mutator_ask(mutators->harness, &mutators->original, mutator, count);
    mutator->source_size = 0;
    while (harness_mutator_take(mutators->harness, &mutators->mutant, mutator))
        runner_add_mutant(runner, mutators->mutant.bytes, mutators->mutant.size, origin, 0);
}

static bool wants(const struct runner *runner, UNUSED const void *state,
                  UNUSED const struct entry *entry)
{
    return runner_mutators(runner)->harness != NULL;
}

static void run(struct runner *runner, void *known_tokens, struct entry *entry,
                struct budget budget)
{
    const struct harness_mutator *harness = runner_mutators(runner)->harness;
    const struct origin origin = { .op = "harness", .source = entry->id };
    if (!runner_load(runner, entry))
        return;
    if (!harness_mutator_mutates(harness))
        budget.runs = budget.runs / CROSS_OVER_DIVISOR + 1;
    runner_begin(runner, "custom", entry, budget);
    run_entry(runner, known_tokens, &origin);

    uint64_t made = 0;
    do {
        runner_begin_batch(runner);
        while (made < budget.runs && !runner_batch_is_full(runner)) {
            size_t room = MIN(MUTANTS_PER_QUESTION, BATCH_RUNS - runner_batch_count(runner));
            unsigned count = (unsigned)MIN(room, budget.runs - made);
            add_mutants(runner, &origin, count);
            made += count;
        }
        runner_run(runner);
    } while (made < budget.runs && runner_has_time(runner));
    if (!runner_is_finished(runner))
        runner_check(runner, mutators_check_harness(runner_mutators(runner), runner_error(runner)));
}

static void forget_tokens(UNUSED struct runner *runner, void *known_tokens)
{
    hash_set_free(known_tokens);
}

const struct stage stage_harness_mutator = {
    .name = "custom",
    .terms.length = LENGTH_ENERGY,
    .state_bytes = sizeof(struct hash_set),
    .close = forget_tokens,
    .wants = wants,
    .run = run,
};
