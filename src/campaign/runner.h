/* Every stage sends its inputs through the runner. It runs them in batches, has judge.h judge each
 * result in order, keeps the time, and knows when a stage and the campaign must end.
 *
 *     runner_begin_stage
 *     while runner_has_time:
 *         runner_begin_batch
 *         runner_add or runner_add_mutant, until runner_batch_is_full
 *         runner_run, and then perhaps read runner->batch
 *
 * A failure sticks: it is left in *runner->err, nothing more is run, and runner_is_finished says
 * so. A stage therefore need not pass errors up. */
#ifndef MOBFUZZ_CAMPAIGN_RUNNER_H
#define MOBFUZZ_CAMPAIGN_RUNNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "campaign/clock.h"
#include "campaign/faults.h"
#include "campaign/mutators.h"
#include "campaign/store.h"
#include "corpus/queue.h"
#include "executor/executor.h"
#include "feedback/feedback.h"
#include "mobfuzz_mpmab.h"
#include "settings/settings.h"

enum stage_kind {
    STAGE_SEEDS,
    STAGE_CALIBRATE,
    STAGE_TRIM,
    STAGE_COMPARE,
    STAGE_DETERMINISTIC,
    STAGE_HAVOC,
    STAGE_CUSTOM,
    STAGE_NIC,
    STAGE_SYNC,
    STAGE_SANITIZER,
    STAGE_KIND_COUNT
};

extern const char *const stage_names[STAGE_KIND_COUNT];

struct stage_totals {
    uint64_t starts;
    uint64_t runs;
    uint64_t finds; /* queue entries, crashes and hangs */
    uint64_t ns;    /* by the campaign's clock, up to the last stage that has ended */
};

/* Holds no pointers, so that a resume can go on from its bytes. */
struct totals {
    uint64_t runs;
    uint64_t crashes; /* new or not */
    uint64_t timeouts;
    uint64_t slowest_ns; /* of the runs that ended normally */
    uint64_t runs_at_last_crash;
    uint64_t front_entries;  /* NIC's finds that did nothing new, but were on its front */
    uint64_t last_find_unix; /* seconds; 0 if there has been none */
    uint64_t last_crash_unix;
    uint64_t last_hang_unix;
    uint64_t earlier_run_time_ms; /* of the processes that this one resumes */
    struct stage_totals stages[STAGE_KIND_COUNT];
};

/* Of the havoc mutants that an operator had a part in. */
struct operator_yields {
    uint64_t runs[MUTATION_COUNT];
    uint64_t finds[MUTATION_COUNT];
};

/* Counts one for each operator in the set. */
static inline void count_operators(uint64_t counts[MUTATION_COUNT], operator_set operators)
{
    for (; operators; operators &= operators - 1)
        counts[__builtin_ctzll(operators)]++;
}

/* The stage that is running. */
struct stage {
    enum stage_kind kind;
    const char *name;    /* for the screen; the stage may make it more exact */
    struct entry *entry; /* the one being fuzzed, or NULL */
    uint64_t planned_runs;
    uint64_t runs;
    uint64_t runs_at_last_find;
    uint64_t started_ns;
    uint64_t deadline_ns;
};

struct runner {
    const struct settings *settings;
    struct executor *executor;
    uint64_t program_hash;
    struct store *store;
    struct mutators *mutators;
    struct mpmab *bandit;
    struct rng *rng; /* the mutators', and the source of all chance */

    /* Called about ten times a second at least, to keep the reports fresh. May be NULL. */
    void (*heartbeat)(void *context);
    void *heartbeat_context;

    struct feedback feedback;
    struct faults faults;
    struct campaign_clock clock;
    struct totals totals;
    struct operator_yields yields;
    struct stage stage;
    uint64_t spent_ns[STAGE_KIND_COUNT]; /* by this process, before the current stage */
    uint32_t timeout_ms;
    double typical_run_ns; /* with the fuzzer's own share */
    bool seeds_have_run;

    /* The inputs as the target gets them. After runner_run, the first `judged` have results. */
    struct batch batch;
    size_t judged;
    struct origin origins[BATCH_RUNS];
    struct novelty novelties[BATCH_RUNS];
    struct batch unprocessed; /* as the queue keeps them, if a custom mutator makes that differ */
    bool keeps_unprocessed;
    size_t batch_limit;

    uint64_t runs_left;
    uint64_t last_find_ns;
    const char *finish_reason; /* NULL while the campaign goes on */
    bool in_overtime;
    bool failed;
    struct error *err;
};

/* Takes over the executor. The rest must outlive the runner. */
void runner_init(struct runner *runner, const struct settings *settings, struct executor *executor,
                 struct store *store, struct mutators *mutators, struct mpmab *bandit,
                 struct error *err);
void runner_free(struct runner *runner);

/* Takes the result of a call that was given runner->err, and returns it. False is a failure. */
bool runner_check(struct runner *runner, bool ok);

/* Ends the campaign if the condition holds. The reason completes "stopped because". */
void runner_finish_if(struct runner *runner, bool condition, const char *reason);

/* After a failure, a stop signal or a limit. */
static inline bool runner_is_finished(const struct runner *runner)
{
    return runner->finish_reason && !runner->in_overtime;
}

/* Under --fail-on-crash, an earlier run's crash counts too if it still crashes the program. */
int runner_exit_status(const struct runner *runner);

/* Lets a finished campaign run a little more. Refused, and ended, by a failure, a stop signal or
 * the run limit. */
bool runner_begin_overtime(struct runner *runner);

/* The stage's time is up after budget_ns, or when the round ends. Entry may be NULL. */
void runner_begin_stage(struct runner *runner, enum stage_kind kind, struct entry *entry,
                        uint64_t planned_runs, uint64_t budget_ns);

/* A budget for so many runs: what they would typically take, with some slack, but at most a visit.
 */
uint64_t runner_budget_for(const struct runner *runner, uint64_t runs);

/* True while the stages of this kind have had no more than their percentage of the time. */
bool runner_within_share(const struct runner *runner, enum stage_kind kind, unsigned percent);

uint64_t runner_time_left_ns(const struct runner *runner);

/* False once the stage must end, for whatever reason. */
bool runner_has_time(const struct runner *runner);

/* Copies the entry's bytes to mutators->original. An entry whose file is gone is disabled. */
bool runner_load(struct runner *runner, struct entry *entry);

/* Empties the batch, and suits its size and timeout to the stage's entry. */
void runner_begin_batch(struct runner *runner);
bool runner_batch_is_full(const struct runner *runner);

/* Copies the input into the batch, which takes up to BATCH_RUNS whether full or not. False if a
 * user's library dropped it. Only a mutant goes through AFL_POST_LIBRARY. */
bool runner_add(struct runner *runner, const uint8_t *input, size_t size,
                const struct origin *origin, unsigned flags);
bool runner_add_mutant(struct runner *runner, const uint8_t *input, size_t size,
                       const struct origin *origin, unsigned flags);

/* Runs and judges the batch until the stage's time is up, and at least one input unless the
 * campaign is finished. Returns how many were judged. */
size_t runner_run(struct runner *runner);

/* The same, whatever the time. */
size_t runner_run_all(struct runner *runner);

/* Serves the clock, the limits and the reports. For a stage with an executor of its own. */
void runner_pulse(struct runner *runner);

/* For work that led to no run, as when a user's library refuses everything. Rounds and limits must
 * come to an end all the same. */
void runner_idle(struct runner *runner);

#endif
