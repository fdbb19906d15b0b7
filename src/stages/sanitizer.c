/* Chooses the inputs for the builds that -w names. They get every queue entry, and in what time is
 * left a sample of the other mutants: an overflow by one byte seldom changes a trace. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "campaign/sanitizer_builds.h"
#include "stages/stage.h"

/* Few enough that the share is not overdrawn by much. */
#define SANITIZER_BATCH_RUNS 32u

/* Behaviours that are remembered as checked. Beyond this all are forgotten, to bound the memory. */
#define SANITIZER_MAX_BEHAVIOURS (1u << 18)

/* How long a campaign that has ended goes on checking its last entries. */
#define SANITIZER_FINAL_MS 3000u

struct sanitizers {
    size_t next_entry;          /* the place in the queue of the first that has not been run */
    struct hash_set behaviours; /* the counters of the mutants that have been */
    struct batch batch;
    uint32_t sources[BATCH_RUNS]; /* the entry that each input of the batch is, or came from */
};

static void add(struct sanitizers *sanitizers, const uint8_t *input, size_t size, uint32_t source)
{
    sanitizers->sources[sanitizers->batch.count] = source;
    batch_add(&sanitizers->batch, input, size, 0);
}

/* False if there were none. */
static bool check_some_entries(struct runner *runner, struct sanitizers *sanitizers)
{
    struct queue *queue = runner_queue(runner);
    size_t first = sanitizers->next_entry;
    while (sanitizers->next_entry < MIN(queue->count, first + SANITIZER_BATCH_RUNS)) {
        struct error unreadable;
        struct entry *entry = queue->entries[sanitizers->next_entry++];
        const uint8_t *input = entry->disabled ? NULL : queue_input(queue, entry, &unreadable);
        size_t size = entry->size;
        if (input && custom_mutators_post_process(&runner_mutators(runner)->custom, &input, &size))
            add(sanitizers, input, size, entry->id);
    }
    sanitizer_builds_run(runner, &sanitizers->batch, sanitizers->sources);
    return sanitizers->next_entry > first;
}

/* A mutant whose counters are unlike any before has gone some other way through the program, or
 * round a loop another number of times, even if that was no new coverage. */
static bool behaves_anew(struct sanitizers *sanitizers, const struct run_result *result)
{
    uint64_t behaviour = hash_bytes(result->counters, sizeof result->counters);
    if (hash_set_has(&sanitizers->behaviours, behaviour))
        return false;
    if (sanitizers->behaviours.count >= SANITIZER_MAX_BEHAVIOURS)
        hash_set_free(&sanitizers->behaviours);
    hash_set_add(&sanitizers->behaviours, behaviour);
    return true;
}

static bool has_time(const struct runner *runner, unsigned percent)
{
    return runner_allows(runner, "sanitizer", &(struct terms){ .time_percent = percent });
}

/* Those that behave anew go first. */
static void check_sample(struct runner *runner, struct sanitizers *sanitizers)
{
    bool is_taken[BATCH_RUNS] = { false };
    for (unsigned pass = 0; pass < 2; pass++) {
        for (size_t i = 0;
             runner_trial(runner, i).run && has_time(runner, SANITIZER_SAMPLE_PERCENT); i++) {
            const struct run *mutant = runner_trial(runner, i).run;
            if (is_taken[i] || mutant->result.outcome != OUTCOME_OK ||
                (pass == 0 && !behaves_anew(sanitizers, &mutant->result)))
                continue;
            is_taken[i] = true;
            add(sanitizers, mutant->input, mutant->size, runner_trial(runner, i).origin->source);
            if (sanitizers->batch.count == SANITIZER_BATCH_RUNS)
                sanitizer_builds_run(runner, &sanitizers->batch, sanitizers->sources);
        }
    }
    sanitizer_builds_run(runner, &sanitizers->batch, sanitizers->sources);
}

static bool wants(const struct runner *runner, UNUSED const void *state,
                  UNUSED const struct entry *entry)
{
    return sanitizer_builds_can_run(runner);
}

static void run(struct runner *runner, void *state, UNUSED struct entry *entry,
                struct budget budget)
{
    runner_begin(runner, "sanitizer", NULL, budget);
    while (has_time(runner, SANITIZER_ENTRIES_PERCENT) && check_some_entries(runner, state))
        continue;
    check_sample(runner, state);
}

/* Gives a finished campaign's last entries a few seconds more. */
static void finish(struct runner *runner, void *state)
{
    struct sanitizers *sanitizers = state;
    uint64_t end_ns = runner_now_ns(runner) + SANITIZER_FINAL_MS * NS_PER_MS;
    if (sanitizer_builds_can_run(runner))
        runner_begin(runner, "sanitizer", NULL, (struct budget){ 0 });
    while (sanitizer_builds_can_run(runner) && runner_now_ns(runner) < end_ns &&
           check_some_entries(runner, sanitizers))
        continue;
    hash_set_free(&sanitizers->behaviours);
    batch_free(&sanitizers->batch);
}

const struct stage stage_sanitizer = {
    .name = "sanitizer",
    .terms.time_percent = SANITIZER_ENTRIES_PERCENT,
    .state_bytes = sizeof(struct sanitizers),
    .close = finish,
    .wants = wants,
    .run = run,
};
