/* Solves comparisons: logs an entry's operands, and tries the replacements of mutate/replacement.h.
 * A quick attempt tries the likeliest places only. A colorized one changes the entry's other bytes
 * if that is needed to tell where an operand came from. An entry gets each at most once. The logs
 * also fill the automatic dictionary. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "mutate/operand_tokens.h"
#include "mutate/replacement_plan.h"
#include "stages/input_to_state/colorize.h"
#include "stages/input_to_state/sweep.h"
#include "stages/stage.h"

extern const struct stage stage_input_to_state;

struct solver {
    struct goals goals;
    struct time_share colorizing;
    struct hash_set known_tokens;
};

/* Runs the batch, and copies the log of its last input. Returns that run, or NULL. */
static const struct run_result *take_log(struct runner *runner, struct logged_input *logged)
{
    size_t count = runner_batch_count(runner);
    if (count == 0 || runner_run_all(runner) < count)
        return NULL;
    const struct run_result *result = &runner_trial(runner, count - 1).run->result;
    if (result->outcome == OUTCOME_TIMEOUT || result->comparisons.count == 0)
        return NULL;
    logged->count = result->comparisons.count;
    logged->pairs = memory_copy(result->comparisons.items, logged->count * sizeof *logged->pairs);
    return result;
}

static const struct run_result *log_original(struct runner *runner, struct logged_input *original)
{
    const struct origin origin = { .op = "compare", .source = runner_progress(runner).entry->id };
    runner_begin_batch(runner);
    runner_add(runner, original->input.bytes, original->input.size, &origin,
               RUN_WANT_OPERANDS | RUN_WANT_TRACE);
    return take_log(runner, original);
}

/* It first runs without logging, since only then would a crash be believed. */
static void log_colorized(struct runner *runner, struct logged_input *colorized)
{
    const struct origin origin = { .op = "colour", .source = runner_progress(runner).entry->id };
    const struct input *input = &colorized->input;
    runner_begin_batch(runner);
    runner_add_mutant(runner, input->bytes, input->size, &origin, 0);
    runner_add_mutant(runner, input->bytes, input->size, &origin, RUN_WANT_OPERANDS);
    take_log(runner, colorized);
}

static void colorize_and_plan(struct runner *runner, struct goals *goals, struct plan *plan,
                              const struct logged_input *original, uint64_t path)
{
    size_t size = original->input.size;
    struct logged_input colorized = { .input = { memory_copy(original->input.bytes, size), size } };
    colorize(runner, &colorized.input, path);
    log_colorized(runner, &colorized);
    plan_colorized(plan, original, &colorized, goals, runner_search(runner)->rng);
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
    struct mutators *mutators = runner_mutators(runner);
    if (hash_set_has(made, hash) || !replacement_apply(replacement, &mutators->original,
                                                       &mutators->mutant, &mutators->havoc.mutator))
        return;
    hash_set_add(made, hash);
    const struct origin origin = { .op = "compare",
                                   .source = runner_progress(runner).entry->id,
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
    runner_begin(
        runner, stage_input_to_state.name, entry,
        search_budget_for_runs(runner_search(runner), COLORIZE_MAX_RUNS + REPLACE_MAX_RUNS));

    *original =
        (struct logged_input){ .input = runner_mutators(runner)->original, .diff = entry->diff };
    const struct run_result *result = log_original(runner, original);
    if (!result)
        return NULL;
    goals_note_met(&solver->goals, result->comparisons);
    dictionary_learn_operands(&runner_mutators(runner)->dictionary, &solver->known_tokens,
                              result->comparisons, &original->input);
    return result;
}

static void solve_quickly(struct runner *runner, struct solver *solver, struct entry *entry)
{
    entry->quickly_solved = true;
    struct logged_input original;
    if (!log_entry(runner, solver, entry, &original))
        return;
    struct plan plan = { 0 };
    plan_guesses(&plan, &original, &solver->goals, runner_search(runner)->rng);
    try_plan(runner, &solver->goals, &plan);
    plan_free(&plan);
    free(original.pairs);
}

static void solve_colorized(struct runner *runner, struct solver *solver, struct entry *entry)
{
    entry->quickly_solved = entry->colorized = true;
    struct logged_input original;
    const struct run_result *result = log_entry(runner, solver, entry, &original);
    if (!result)
        return;
    struct goals *goals = &solver->goals;
    struct plan plan = { 0 };
    if (!plan_uncolorized(&plan, &original, goals, runner_search(runner)->rng))
        colorize_and_plan(runner, goals, &plan, &original, trace_hash(result->edges));
    try_plan(runner, goals, &plan);
    plan_free(&plan);
    free(original.pairs);
    sweep_next_byte(runner);
}

static bool may_go_on(const struct runner *runner, uint64_t deadline_ns)
{
    return !skip_requested() && runner_now_ns(runner) < deadline_ns &&
           runner_allows(runner, stage_input_to_state.name, &stage_input_to_state.terms);
}

static bool wants(const struct runner *runner, UNUSED const void *state,
                  UNUSED const struct entry *entry)
{
    return runner_target(runner)->has_counters;
}

static void run(struct runner *runner, void *state, struct entry *entry, struct budget budget)
{
    struct solver *solver = state;
    uint64_t started_ns = runner_now_ns(runner);
    uint64_t deadline_ns = started_ns + budget.ns;
    if (!may_go_on(runner, deadline_ns))
        return;
    solver->colorizing.percent = COLORIZE_TIME_PERCENT;
    bool is_slow = search_finds_slow(runner_search(runner), entry);
    if (!entry->colorized && !is_slow && time_share_allows(&solver->colorizing, started_ns)) {
        solve_colorized(runner, solver, entry);
        solver->colorizing.spent_ns += runner_now_ns(runner) - started_ns;
    } else if (!entry->quickly_solved && !is_slow) {
        solve_quickly(runner, solver, entry);
    }

    /* One solved comparison mostly leads to the next, which need not wait for a visit. */
    for (struct entry *next;
         may_go_on(runner, deadline_ns) && (next = search_next_unsolved(runner_search(runner)));)
        if (!next->quickly_solved && entry_is_usable(next) &&
            mutators_accept(runner_mutators(runner), runner_queue(runner), next))
            solve_quickly(runner, solver, next);
}

static void free_solver(UNUSED struct runner *runner, void *state)
{
    struct solver *solver = state;
    goals_free(&solver->goals);
    hash_set_free(&solver->known_tokens);
}

const struct stage stage_input_to_state = {
    .name = "compare",
    .terms = { .feature = FEATURE_INPUT_TO_STATE,
               .time_percent = COMPARE_MAX_TIME_PERCENT,
               .earned = { COMPARE_MIN_TIME_PERCENT, COMPARE_TIME_PERCENT,
                           COMPARE_MAX_TIME_PERCENT },
               .length = LENGTH_VISIT },
    .state_bytes = sizeof(struct solver),
    .close = free_solver,
    .wants = wants,
    .run = run,
};
