#include "stages/input_to_state.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "mutate/operand_tokens.h"
#include "mutate/replacement_plan.h"
#include "stages/input_to_state/colorize.h"
#include "stages/input_to_state/sweep.h"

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
static void log_colorized(struct runner *runner, struct logged_input *colorized)
{
    const struct origin origin = { .op = "colour", .source = runner->stage.entry->id };
    const struct input *input = &colorized->input;
    runner_begin_batch(runner);
    runner_add_mutant(runner, input->bytes, input->size, &origin, 0);
    runner_add_mutant(runner, input->bytes, input->size, &origin, RUN_WANT_OPERANDS);
    take_log(runner, colorized);
}

static void colour_and_plan(struct runner *runner, struct goals *goals, struct plan *plan,
                            const struct logged_input *original, uint64_t path)
{
    size_t size = original->input.size;
    struct logged_input colorized = { .input = { memory_copy(original->input.bytes, size), size } };
    colorize(runner, &colorized.input, path);
    log_colorized(runner, &colorized);
    plan_colorized(plan, original, &colorized, goals, runner->rng);
    free(colorized.input.bytes);
    free(colorized.pairs);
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

/* Begins the stage, and learns from the entry's log. Returns the run, or NULL if it gave no log. */
static const struct run_result *log_entry(struct runner *runner, struct solver *solver,
                                          struct entry *entry, struct logged_input *original)
{
    if (!runner_load(runner, entry))
        return NULL;
    const uint64_t most_runs = COLORIZE_MAX_RUNS + REPLACE_MAX_RUNS;
    runner_begin_stage(runner, STAGE_COMPARE, entry, most_runs,
                       runner_budget_for(runner, most_runs));

    *original = (struct logged_input){ .input = runner->mutators->original, .diff = entry->diff };
    const struct run_result *result = log_original(runner, original);
    if (!result)
        return NULL;
    goals_note_met(&solver->goals, result->comparisons);
    dictionary_learn_operands(&runner->mutators->dictionary, &solver->known_tokens,
                              result->comparisons, &original->input);
    return result;
}

static void guess(struct runner *runner, struct solver *solver, struct entry *entry)
{
    entry->guessed = true;
    struct logged_input original;
    if (!log_entry(runner, solver, entry, &original))
        return;
    struct plan plan = { 0 };
    plan_guesses(&plan, &original, &solver->goals, runner->rng);
    try_plan(runner, &solver->goals, &plan);
    plan_free(&plan);
    free(original.pairs);
}

static void solve_thoroughly(struct runner *runner, struct solver *solver, struct entry *entry)
{
    entry->guessed = entry->compared = true;
    struct logged_input original;
    const struct run_result *result = log_entry(runner, solver, entry, &original);
    if (!result)
        return;
    struct goals *goals = &solver->goals;
    struct plan plan = { 0 };
    if (!plan_uncolorized(&plan, &original, goals, runner->rng))
        colour_and_plan(runner, goals, &plan, &original, trace_hash(result->edges));
    try_plan(runner, goals, &plan);
    plan_free(&plan);
    free(original.pairs);
    sweep_next_byte(runner);
}

/* Returns the newest entry that brought an edge and has not been taken yet, or NULL. */
static struct entry *take_waiting(struct solver *solver, const struct queue *queue)
{
    for (; solver->entries_seen < queue->count; solver->entries_seen++) {
        if (!(queue->entries[solver->entries_seen]->novelty.reasons & KEEP_EDGE))
            continue;
        solver->waiting = memory_grow(solver->waiting, &solver->waiting_capacity,
                                      solver->waiting_count + 1, sizeof *solver->waiting);
        solver->waiting[solver->waiting_count++] = solver->entries_seen;
    }
    return solver->waiting_count ? queue->entries[solver->waiting[--solver->waiting_count]] : NULL;
}

static bool may_go_on(const struct runner *runner, uint64_t deadline_ns)
{
    return !runner_is_finished(runner) && !skip_requested() && runner->clock.now_ns < deadline_ns &&
           runner_within_share(runner, STAGE_COMPARE, COMPARE_TIME_PERCENT);
}

void stage_compare(struct runner *runner, struct solver *solver, struct entry *entry)
{
    if (!executor_status(runner->executor)->has_counters || runner->settings->mutation.custom_only)
        return;
    uint64_t deadline_ns = MIN(runner->clock.now_ns + mpmab_visit_limit_ns(runner->bandit),
                               mpmab_round_deadline_ns(runner->bandit));
    if (!may_go_on(runner, deadline_ns))
        return;
    uint64_t started_ns = runner->clock.now_ns;
    if (!entry->compared && solver->thorough_ns <= started_ns / 100 * THOROUGH_TIME_PERCENT) {
        solve_thoroughly(runner, solver, entry);
        solver->thorough_ns += runner->clock.now_ns - started_ns;
    } else if (!entry->guessed) {
        guess(runner, solver, entry);
    }

    /* One solved comparison mostly leads to the next, which need not wait for a visit. */
    const struct queue *queue = &runner->store->queue;
    while (may_go_on(runner, deadline_ns)) {
        struct entry *waiting = take_waiting(solver, queue);
        if (!waiting)
            return;
        if (!waiting->guessed && entry_is_usable(waiting) &&
            mutators_accept(runner->mutators, queue, waiting))
            guess(runner, solver, waiting);
    }
}

void solver_free(struct solver *solver)
{
    free(solver->waiting);
    goals_free(&solver->goals);
    hash_set_free(&solver->known_tokens);
}
