#include "stages/compare_stage.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "mutate/operand_tokens.h"
#include "stages/colouring.h"
#include "stages/compare_plan.h"

/* Runs the batch, and copies the log of its last input. Returns that run, or NULL. */
static const struct run_result *take_log(struct runner *runner, struct logged_input *logged)
{
    size_t count = runner->batch.count;
    if (count == 0 || runner_run_all(runner) < count)
        return NULL;
    const struct run_result *result = &runner->batch.runs[count - 1].result;
    if (result->outcome == OUTCOME_TIMEOUT || result->comparisons.count == 0)
        return NULL;
    logged->count = result->comparisons.count;
    logged->pairs = memory_copy(result->comparisons.items, logged->count * sizeof *logged->pairs);
    return result;
}

static const struct run_result *log_original(struct runner *runner, struct logged_input *original)
{
    const struct origin origin = { .op = "compare", .source = runner->stage.entry->id };
    runner_begin_batch(runner);
    runner_add(runner, original->input.bytes, original->input.size, &origin,
               RUN_WANT_OPERANDS | RUN_WANT_TRACE);
    return take_log(runner, original);
}

/* It first runs without logging, since only then would a crash be believed. */
static void log_coloured(struct runner *runner, struct logged_input *coloured)
{
    const struct origin origin = { .op = "colour", .source = runner->stage.entry->id };
    const struct input *input = &coloured->input;
    runner_begin_batch(runner);
    runner_add_mutant(runner, input->bytes, input->size, &origin, 0);
    runner_add_mutant(runner, input->bytes, input->size, &origin, RUN_WANT_OPERANDS);
    take_log(runner, coloured);
}

static void colour_and_plan(struct runner *runner, struct goals *goals, struct plan *plan,
                            const struct logged_input *original, uint64_t path)
{
    size_t size = original->input.size;
    struct logged_input coloured = { .input = { memory_copy(original->input.bytes, size), size } };
    colour_input(runner, &coloured.input, path);
    log_coloured(runner, &coloured);
    plan_with_colour(plan, original, &coloured, goals, runner->rng);
    free(coloured.input.bytes);
    free(coloured.pairs);
}

/* Several comparisons often ask for the same change, which is made once. */
static void add_mutant(struct runner *runner, const struct replacement *replacement,
                       struct hash_set *made)
{
    const uint64_t identity[] = { replacement->at, replacement->removed,
                                  hash_bytes(replacement->bytes, replacement->size) };
    uint64_t hash = hash_bytes(identity, sizeof identity);
    struct mutators *mutators = runner->mutators;
    if (hash_set_has(made, hash) || !replacement_apply(replacement, &mutators->original,
                                                       &mutators->mutant, &mutators->havoc.mutator))
        return;
    hash_set_add(made, hash);
    const struct origin origin = { .op = "compare",
                                   .source = runner->stage.entry->id,
                                   .has_position = true,
                                   .position = (uint32_t)replacement->at };
    runner_add_mutant(runner, mutators->mutant.bytes, mutators->mutant.size, &origin, 0);
}

/* A batch is run to its end, since its comparisons already count as tried. */
static void try_plan(struct runner *runner, struct goals *goals, const struct plan *plan)
{
    struct hash_set made = { 0 };
    size_t next = 0;
    do {
        runner_begin_batch(runner);
        for (; next < plan->count && made.count < REPLACE_MAX_RUNS && !runner_batch_is_full(runner);
             next++) {
            add_mutant(runner, &plan->candidates[next].replacement, &made);
            goals_note_tried(goals, plan->candidates[next].key, true);
        }
        runner_run_all(runner);
    } while (next < plan->count && made.count < REPLACE_MAX_RUNS && runner_has_time(runner));
    hash_set_free(&made);
}

static void solve(struct runner *runner, struct solver *solver, struct entry *entry)
{
    if (entry->compared || !runner_load(runner, entry))
        return;
    entry->compared = true;
    const uint64_t most_runs = COLOUR_MAX_RUNS + REPLACE_MAX_RUNS;
    runner_begin_stage(runner, STAGE_COMPARE, entry, most_runs,
                       runner_budget_for(runner, most_runs));

    struct logged_input original = { .input = runner->mutators->original };
    const struct run_result *result = log_original(runner, &original);
    if (!result)
        return;
    goals_note_met(&solver->goals, result->comparisons);
    dictionary_learn_operands(&runner->mutators->dictionary, &solver->known_tokens,
                              result->comparisons, &original.input);

    struct plan plan = { 0 };
    if (!plan_without_colour(&plan, &original, &solver->goals, runner->rng))
        colour_and_plan(runner, &solver->goals, &plan, &original, trace_hash(result->edges));
    try_plan(runner, &solver->goals, &plan);
    plan_free(&plan);
    free(original.pairs);
}

/* Returns the newest entry that brought an edge and has not been taken yet, or NULL. */
static struct entry *take_waiting(struct solver *solver, const struct queue *queue)
{
    for (; solver->entries_seen < queue->count; solver->entries_seen++) {
        if (!(queue->entries[solver->entries_seen]->verdict.reasons & KEEP_EDGE))
            continue;
        solver->waiting = memory_grow(solver->waiting, &solver->waiting_capacity,
                                      solver->waiting_count + 1, sizeof *solver->waiting);
        solver->waiting[solver->waiting_count++] = solver->entries_seen;
    }
    return solver->waiting_count ? queue->entries[solver->waiting[--solver->waiting_count]] : NULL;
}

static bool may_go_on(const struct runner *runner, unsigned percent, uint64_t deadline_ns)
{
    return !runner_is_finished(runner) && !skip_requested() && runner->clock.now_ns < deadline_ns &&
           runner_within_share(runner, STAGE_COMPARE, percent);
}

void stage_compare(struct runner *runner, struct solver *solver, struct entry *entry)
{
    if (!executor_status(runner->executor)->has_counters || runner->settings->mutation.custom_only)
        return;
    uint64_t deadline_ns = MIN(runner->clock.now_ns + mpmab_visit_limit_ns(runner->bandit),
                               mpmab_round_deadline_ns(runner->bandit));
    unsigned percent = entry->favoured ? COMPARE_FAVOURED_PERCENT : COMPARE_OTHERS_PERCENT;
    if (may_go_on(runner, percent, deadline_ns))
        solve(runner, solver, entry);

    /* One solved comparison mostly leads to the next, which need not wait for a visit. */
    const struct queue *queue = &runner->store->queue;
    while (may_go_on(runner, COMPARE_FAVOURED_PERCENT, deadline_ns)) {
        struct entry *waiting = take_waiting(solver, queue);
        if (!waiting)
            return;
        if (!waiting->compared && entry_is_usable(waiting) &&
            mutators_accept(runner->mutators, queue, waiting))
            solve(runner, solver, waiting);
    }
}

void solver_free(struct solver *solver)
{
    free(solver->waiting);
    goals_free(&solver->goals);
    hash_set_free(&solver->known_tokens);
}
