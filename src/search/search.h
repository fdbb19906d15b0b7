/* The search: the one place that decides which entry is fuzzed next, by which stages and for how
 * many runs. It is pure. Time and chance are passed in, and it runs nothing.
 *
 *     search_begin_round
 *     until search_round_is_over:
 *         search_next
 *         for each stage: search_allows, search_budget, search_on_stage
 *         search_on_visit
 *     search_end_round
 */
#ifndef MOBFUZZ_SEARCH_SEARCH_H
#define MOBFUZZ_SEARCH_SEARCH_H

#include <stdbool.h>
#include <stdint.h>

#include "corpus/queue.h"
#include "feedback/overflows.h"
#include "mobfuzz_nic.h"
#include "search/budget.h"
#include "search/priority.h"
#include "search/queue_order.h"
#include "search/yield.h"

/* Read it freely. Only the functions change it, and a checkpoint that restores it. */
struct search {
    struct strategy strategy;
    struct mpmab bandit;
    struct nic_learning nic_learning;
    struct queue_order order;

    struct queue *queue;
    const struct overflows *overflows;
    struct rng *rng;
    struct priority *priority;
    double typical_run_ns;  /* with the fuzzer's own share */
    combination on_request; /* of those in use */
    struct objective_values last_measured;
    uint64_t choices;
    uint64_t runs_at_last_cull;

    struct choice visit;
    unsigned arrivals;   /* at aims, before it; one more ends it, for the aim stage's sake */
    bool measures_visit; /* for the objectives on request */
    unsigned energy;     /* of the visit; 0 until a stage has asked for it */
    double reward;       /* since then */
    double stage_reward;
    struct earned_share earned[FEATURE_COUNT]; /* by the stage's feature */

    /* What NIC breeds towards, if it is due or running; and whether a drop has asked for it. */
    combination nic_objectives;
    bool nic_follows_drop;
    bool is_in_nic;
    unsigned barren_visits;

    struct entry **unsolved; /* those that brought new edges, oldest first */
    size_t unsolved_count;
    size_t unsolved_capacity;
    size_t entries_seen;
};

/* The strategy's bandit must have its objectives. The rest must outlive the search. */
struct search *search_create(const struct strategy *strategy, struct queue *queue,
                             const struct overflows *overflows, struct rng *rng);
void search_destroy(struct search *search);

/* Call it once the seeds have been measured. */
void search_on_seeds(struct search *search);

/* ---- Rounds ---- */

void search_begin_round(struct search *search, uint64_t now_ns);
bool search_round_is_over(const struct search *search, uint64_t now_ns);
struct mpmab_round search_end_round(struct search *search, uint64_t now_ns);

/* True if NIC is to start: after a round in which an objective has dropped, and on a plateau, where
 * its share of the time follows its yield. Call search_end_nic after it. */
bool search_starts_nic(struct search *search, uint64_t now_ns);
void search_end_nic(struct search *search);

/* ---- Rewards ---- */

/* For every run that did not time out. Costs a few nanoseconds. */
void search_on_run(struct search *search, struct objective_values *values);

/* For each entry and each new crash that the campaign's own mutants bring. */
void search_on_find(struct search *search, const struct novelty *novelty);
void search_on_fault(struct search *search);

/* ---- Which entry ---- */

/* Begins a visit. NULL only if no entry is usable. The favoured set is brought up to date as often
 * as the campaign's runs so far can pay for. */
struct entry *search_next(struct search *search, uint64_t runs);

/* True if the visit's entry should be passed over for now. */
bool search_postpones(const struct search *search, uint64_t now_ns);

/* Takes what the visit's energy was spent on, which is nothing if it was passed over. */
void search_on_visit(struct search *search, struct budget spent);

/* The newest entry that brought an edge and has not been given out yet, or NULL. Once an aim is
 * reached, only those that are nearest to one count. */
struct entry *search_next_unsolved(struct search *search);

struct entry *search_splice_source(struct search *search);

/* Writes NIC's first population, the most wanted first, and returns its size. */
size_t search_nic_parents(struct search *search, struct entry *parents[NIC_POPULATION_MAX]);

/* ---- Which stage, and for how long ---- */

bool search_allows(const struct search *search, const struct terms *terms, uint64_t spent_ns,
                   uint64_t now_ns);

/* The visit's energy is set when it is first asked for, as the stages before may change its entry.
 */
struct budget search_budget(struct search *search, const struct terms *terms, uint64_t now_ns);
struct budget search_budget_for_runs(const struct search *search, uint64_t runs);

/* True while an entry is too slow for any stage with a fixed plan. That ends when
 * it has been chosen for as long as a first visit's runs take. */
bool search_finds_slow(const struct search *search, const struct entry *entry);

void search_on_stage(struct search *search, const struct terms *terms, struct budget spent);

/* True if the mutants of this entry, or inputs that have none, are to be measured for the
 * objectives that cost time to measure. */
bool search_requests_measures(const struct search *search, const struct entry *entry);

/* How havoc is to make the mutants of the visit's entry. It can change with any find. */
struct operator_mix {
    struct diff_range focus; /* where most changes begin, if it is known */
    unsigned nesting_percent;
    unsigned splice_diff_percent; /* of the rest */
    unsigned splice_percent;      /* of what is then left */
};

struct operator_mix search_operator_mix(const struct search *search);

#endif
