/* What a stage sees of the campaign. It sends its inputs through the runner, which runs them in
 * batches, keeps those that do something new, and knows when the stage must end.
 *
 *     runner_begin
 *     while the budget has runs left, and runner_has_time:
 *         runner_begin_batch
 *         runner_add or runner_add_mutant, until runner_batch_is_full
 *         runner_run, and then perhaps look at the results
 *
 * A failure sticks: nothing more is run, and runner_is_finished says so. */
#ifndef MOBFUZZ_CAMPAIGN_RUNNER_H
#define MOBFUZZ_CAMPAIGN_RUNNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "campaign/mutators.h"
#include "executor/executor.h"
#include "graph/aims.h"
#include "search/search.h"

struct campaign;

struct runner *runner_create(struct campaign *campaign);
void runner_destroy(struct runner *runner);

/* The function is called about ten times a second at least, to keep the reports fresh. */
void runner_set_heartbeat(struct runner *runner, void (*heartbeat)(void *context), void *context);

/* ---- The campaign ---- */

struct campaign *runner_campaign(const struct runner *runner);
const struct settings *runner_settings(const struct runner *runner);
struct queue *runner_queue(const struct runner *runner);
struct mutators *runner_mutators(const struct runner *runner);
struct aims *runner_aims(const struct runner *runner);
struct search *runner_search(const struct runner *runner);
const struct feedback *runner_feedback(const struct runner *runner);
const struct executor_status *runner_target(const struct runner *runner);
uint64_t runner_now_ns(const struct runner *runner);

/* runner_check takes the result of a call that was given runner_error, and returns it. */
struct error *runner_error(const struct runner *runner);
bool runner_check(struct runner *runner, bool ok);

/* After a failure, a stop signal or a limit. */
bool runner_is_finished(const struct runner *runner);

/* Lets a finished campaign run a little more. Refused, and ended, by a failure, a stop signal or
 * the run limit. */
bool runner_begin_overtime(struct runner *runner);

/* Serves the clock, the limits and the reports, during work that makes no runs here. */
void runner_pulse(struct runner *runner);

/* ---- The stage ---- */

/* The time that this process has spent in the stages of this name. The first call enrols it. */
uint64_t runner_spent_ns(const struct runner *runner, const char *stage);

/* True while the search would let such a stage begin. */
bool runner_allows(const struct runner *runner, const char *stage, const struct terms *terms);

/* The entry may be NULL. */
void runner_begin(struct runner *runner, const char *stage, struct entry *entry,
                  struct budget budget);
void runner_show_step(struct runner *runner, const char *step);

struct stage_progress {
    struct entry *entry;
    uint64_t runs; /* since runner_begin */
    uint64_t runs_since_find;
    uint64_t all_finds; /* of every stage of this name */
    uint64_t campaign_runs;
    uint64_t time_left_ns;
};

struct stage_progress runner_progress(const struct runner *runner);

/* False once the stage must end, for whatever reason. */
bool runner_has_time(const struct runner *runner);

/* Copies the entry's bytes to the mutators' original. An entry whose file is gone is disabled. */
bool runner_load(struct runner *runner, struct entry *entry);

/* Lends havoc's mutator another entry to take blocks from, until the queue is next used. */
const struct entry *runner_lend_source(struct runner *runner);

/* ---- A batch ---- */

/* Empties the batch, and suits its size and timeout to the stage's entry. */
void runner_begin_batch(struct runner *runner);
void runner_extend_timeout(struct runner *runner, uint32_t timeout_ms);
size_t runner_batch_count(const struct runner *runner);
bool runner_batch_is_full(const struct runner *runner);

/* Copies the input into the batch, which takes up to BATCH_RUNS whether full or not. False if a
 * user's library dropped it. Only a mutant goes through AFL_POST_LIBRARY, and is made ASCII. */
bool runner_add(struct runner *runner, const uint8_t *input, size_t size,
                const struct origin *origin, unsigned flags);
bool runner_add_mutant(struct runner *runner, const uint8_t *input, size_t size,
                       const struct origin *origin, unsigned flags);

/* Runs and evaluates the batch until the stage's time is up, and at least one input unless the
 * campaign is finished. Returns how many have results. runner_run_all ignores the time. */
size_t runner_run(struct runner *runner);
size_t runner_run_all(struct runner *runner);

/* One input of the last batch, and what came of it. */
struct trial {
    const struct run *run; /* NULL past the last that has a result */
    const struct origin *origin;
    const struct novelty *novelty;
    bool ended_well; /* as those in the queue must */
};

struct trial runner_trial(const struct runner *runner, size_t index);

/* Queues that input, new or not. Its run must have a trace. */
void runner_keep(struct runner *runner, size_t index);

/* Gives the entry the trace, values and cost of that run. */
void runner_measure(struct runner *runner, struct entry *entry, size_t index);

#endif
