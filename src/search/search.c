#include "search/search.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "feedback/objectives.h"

/* Each run pays for this many steps, of about a nanosecond, of bringing the favoured set up to
 * date. That keeps it under 1% of the time of even a very fast target. */
#define CULL_STEPS_PER_RUN 16u

/* A stage that is given some number of runs may take this many times as long as that many typical
 * runs. An entry that is slower still gets fewer runs, and cannot take over the campaign. */
#define SLOW_ENTRY_SLACK 3.0

/* The weight of each visit in the typical time of a run. That is a running geometric mean, which a
 * few very slow entries hardly move. */
#define TYPICAL_RUN_WEIGHT 0.02

/* The least that a visit counts as, even if it was passed over or a library made no mutant. */
#define VISIT_MIN_RUNS 32.0

/* NIC's parents from the end of the queue. A random tenth, bred for 100 generations, is soon all
 * alike. */
#define NIC_NEWEST_PARENTS 32u

struct search *search_create(const struct strategy *strategy, struct queue *queue,
                             const struct overflows *overflows, struct rng *rng)
{
    struct search *search = memory_alloc(1, sizeof *search);
    search->strategy = *strategy;
    search->queue = queue;
    search->overflows = overflows;
    search->rng = rng;
    search->priority = priority_create();
    search->on_request = strategy->bandit.objectives & objectives_on_request();
    mpmab_init(&search->bandit, &strategy->bandit);
    return search;
}

void search_destroy(struct search *search)
{
    priority_destroy(search->priority);
    free(search->unsolved);
    free(search);
}

void search_on_seeds(struct search *search)
{
    search->typical_run_ns = (double)search->queue->total_cost / (double)search->queue->usable;
}

/* ---- Rounds ---- */

void search_begin_round(struct search *search, uint64_t now_ns)
{
    combination chosen = mpmab_begin_round(&search->bandit, now_ns, search->rng);
    favoured_choose(&search->queue->favoured,
                    search->strategy.has[FEATURE_FAVOUR_BEST] ? chosen : 0);
}

bool search_round_is_over(const struct search *search, uint64_t now_ns)
{
    return now_ns >= mpmab_round_deadline_ns(&search->bandit);
}

struct mpmab_round search_end_round(struct search *search, uint64_t now_ns)
{
    struct mpmab_round round = mpmab_end_round(&search->bandit, now_ns);
    round.wants_nic &= search->strategy.has[FEATURE_NIC];
    search->nic_follows_drop = round.wants_nic;
    search->nic_objectives = round.played;
    return round;
}

bool search_starts_nic(struct search *search, uint64_t now_ns)
{
    const bool *has = search->strategy.has;
    if (!search->nic_follows_drop)
        search->nic_objectives = search->bandit.current;
    bool is_plateau =
        has[FEATURE_NIC] && has[FEATURE_NIC_PLATEAU] && search->barren_visits >= NIC_PLATEAU_VISITS;
    search->is_in_nic =
        search->nic_follows_drop || (is_plateau && now_ns >= search->earned[FEATURE_NIC].due_ns);
    return search->is_in_nic;
}

void search_end_nic(struct search *search)
{
    search->nic_follows_drop = search->is_in_nic = false;
    search->barren_visits = 0;
}

/* ---- Rewards ---- */

/* A run that was not measured counts as the last that was, or measuring would pass for a rise. */
void search_on_run(struct search *search, struct objective_values *values)
{
    for (combination rest = search->on_request; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        if (values->value[i] > 0)
            search->last_measured.value[i] = values->value[i];
        values->value[i] = search->last_measured.value[i];
    }
    mpmab_count_run(&search->bandit, values);
}

static void add_reward(struct search *search, double reward)
{
    search->reward += reward;
    search->stage_reward += reward;
    mpmab_count_reward(&search->bandit, reward);
}

void search_on_find(struct search *search, const struct novelty *novelty)
{
    double reward =
        novelty->reasons ? REWARD_FOR_RECORD + REWARD_FOR_DOUBLING * novelty->doublings : 0;
    if (novelty->reasons & KEEP_EDGE || reward > 1) {
        reward = 1;
        search->barren_visits = 0;
    }
    add_reward(search, reward);
}

void search_on_fault(struct search *search)
{
    add_reward(search, REWARD_FOR_FAULT);
}

/* ---- Which entry ---- */

struct entry *search_next(struct search *search, uint64_t runs)
{
    struct queue *queue = search->queue;
    if (queue->usable == 0)
        return NULL;
    uint64_t steps_paid_for = (runs - search->runs_at_last_cull) * CULL_STEPS_PER_RUN;
    if (queue->favoured.stale && steps_paid_for >= queue->favoured.cull_steps) {
        favoured_cull(&queue->favoured);
        search->runs_at_last_cull = runs;
    }

    search->visit = (struct choice){ 0 };
    if (search->choices++ % VISITS_PER_ORDERED_VISIT > 0 && search->strategy.has[FEATURE_PRIORITY])
        search->visit =
            priority_choose(search->priority, queue, search->typical_run_ns, search->rng);
    if (!search->visit.entry)
        search->visit.entry = queue_order_next(&search->order, queue, search->rng);
    search->energy = 0;
    search->arrivals = queue->favoured.arrivals;
    search->barren_visits++;
    search->measures_visit =
        search->on_request && rng_below(search->rng, VISITS_PER_MEASURED_VISIT) == 0;
    return search->visit.entry;
}

bool search_postpones(const struct search *search, uint64_t now_ns)
{
    return overflows_is_near(search->overflows, &search->visit.entry->values) &&
           !time_share_allows(&search->overflows->near_runs, now_ns);
}

void search_on_visit(struct search *search, struct budget spent)
{
    struct entry *entry = search->visit.entry;
    queue_mark_fuzzed(search->queue, entry);
    if (search->energy == 0) {
        entry->fuzz_runs += yield_energy(entry); /* or it would be chosen again at once */
        return;
    }
    /* By the time and not the runs, so that an entry with slow mutants is chosen less. */
    double runs = MAX((double)spent.ns / search->typical_run_ns, VISIT_MIN_RUNS);
    priority_learn(search->priority, search->visit, runs, search->reward);
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        earned_share_note_havoc(&search->earned[i], search->reward, spent.ns);
    entry->cycles_late = 0;
    if (spent.runs > 0) {
        double run_ns = (double)(spent.ns + 1) / (double)spent.runs;
        search->typical_run_ns *= pow(run_ns / search->typical_run_ns, TYPICAL_RUN_WEIGHT);
    }
}

/* True if an aim has been reached, and the entry is not among the nearest to any. */
static bool strays(const struct aim_nearness *best, const struct entry *entry)
{
    bool has_arrived = false;
    for (size_t i = 0; i < AIM_GROUPS; i++) {
        if (best->of_group[i] > 0 && entry->nearness.of_group[i] == best->of_group[i])
            return false;
        has_arrived |= best->of_group[i] == AIM_REACHED;
    }
    return has_arrived;
}

struct entry *search_next_unsolved(struct search *search)
{
    for (; search->entries_seen < search->queue->count; search->entries_seen++) {
        struct entry *entry = search->queue->entries[search->entries_seen];
        if (!(entry->novelty.reasons & KEEP_EDGE))
            continue;
        search->unsolved = memory_grow(search->unsolved, &search->unsolved_capacity,
                                       search->unsolved_count + 1, sizeof(struct entry *));
        search->unsolved[search->unsolved_count++] = entry;
    }
    while (search->unsolved_count > 0)
        if (!strays(&search->queue->favoured.nearest, search->unsolved[--search->unsolved_count]))
            return search->unsolved[search->unsolved_count];
    return NULL;
}

/* The shorter of two, or a few huge entries would make many mutants huge. */
struct entry *search_splice_source(struct search *search)
{
    const struct queue *queue = search->queue;
    struct entry *first = queue->entries[rng_below(search->rng, queue->count)];
    struct entry *second = queue->entries[rng_below(search->rng, queue->count)];
    return first->size <= second->size ? first : second;
}

size_t search_nic_parents(struct search *search, struct entry *parents[NIC_POPULATION_MAX])
{
    const struct queue *queue = search->queue;
    size_t count = 0;
    if (!search->strategy.has[FEATURE_NIC_NEWEST]) {
        size_t picked[NIC_POPULATION_MAX];
        for (size_t wanted = nic_pick_parents(queue->count, search->rng, picked); count < wanted;
             count++)
            parents[count] = queue->entries[picked[count]];
        return count;
    }
    for (unsigned i = 0; i < objective_count(); i++)
        if (combination_has(search->nic_objectives, i) && !objective_at(i)->is_inverse &&
            queue->favoured.best[i])
            parents[count++] = queue->favoured.best[i];
    for (size_t age = 1; age <= MIN(queue->count, NIC_NEWEST_PARENTS); age++)
        parents[count++] = queue->entries[queue->count - age];
    return count;
}

/* ---- Which stage, and for how long ---- */

bool search_allows(const struct search *search, const struct terms *terms, uint64_t spent_ns,
                   uint64_t now_ns)
{
    const struct time_share share = { .percent = terms->time_percent, .spent_ns = spent_ns };
    return search->strategy.has[terms->feature] &&
           (search->is_in_nic || search->arrivals == search->queue->favoured.arrivals) &&
           (search->is_in_nic || now_ns >= search->earned[terms->feature].due_ns) &&
           (share.percent == 0 || time_share_allows(&share, now_ns));
}

bool search_finds_slow(const struct search *search, const struct entry *entry)
{
    double slowness = yield_slowness(entry, search->typical_run_ns);
    return search->strategy.has[FEATURE_PRIORITY] && slowness > SLOW_ENTRY_SLACK &&
           !yield_has_had_first_runs(entry, slowness);
}

void search_on_stage(struct search *search, const struct terms *terms, struct budget spent)
{
    if (terms->earned.usual > 0 && spent.runs > 0)
        earned_share_charge(&search->earned[terms->feature], terms->earned, search->stage_reward,
                            spent.ns);
    search->stage_reward = 0;
}

static unsigned energy_of_visit(struct search *search, uint64_t now_ns)
{
    const struct queue *queue = search->queue;
    const struct entry *entry = search->visit.entry;
    double usable = (double)MAX(queue->usable, 1);
    const struct mpmab_visit visit = {
        .learned_runs = yield_energy(entry),
        .exploring = queue->favoured.pending > 0,
        .values = entry->values,
        .records = favoured_records_of(&queue->favoured, entry),
        .run_time = (double)entry->cost,
        .mean_run_time = (double)queue->total_cost / usable,
        .edges = entry->edge_count,
        .mean_edges = (double)queue->total_edges / usable,
        .depth = entry->depth,
        .cycles_late = entry->cycles_late,
    };
    return mpmab_energy(&search->bandit, &visit, now_ns);
}

static uint64_t runs_of_visit(struct search *search, uint64_t now_ns)
{
    if (search->energy == 0) {
        search->energy = energy_of_visit(search, now_ns);
        search->reward = 0;
    }
    return search->energy;
}

struct budget search_budget_for_runs(const struct search *search, uint64_t runs)
{
    uint64_t ns = (uint64_t)((double)runs * search->typical_run_ns * SLOW_ENTRY_SLACK);
    return (struct budget){ runs, MIN(ns, mpmab_visit_limit_ns(&search->bandit)) + 1 };
}

struct budget search_budget(struct search *search, const struct terms *terms, uint64_t now_ns)
{
    uint64_t round_left_ns = MAX(mpmab_round_deadline_ns(&search->bandit), now_ns) - now_ns;
    switch (terms->length) {
    case LENGTH_VISIT:
        return (struct budget){ .ns = MIN(mpmab_visit_limit_ns(&search->bandit), round_left_ns) };
    case LENGTH_ROUND:
        return (struct budget){ .ns = round_left_ns / 100 * terms->amount };
    case LENGTH_ENERGY:
        return search_budget_for_runs(search, runs_of_visit(search, now_ns));
    default:
        return search_budget_for_runs(search, terms->amount);
    }
}

bool search_requests_measures(const struct search *search, const struct entry *entry)
{
    if (!entry)
        return search->on_request & (search->is_in_nic ? search->nic_objectives : ~0u);
    bool is_sampled = entry == search->visit.entry && search->measures_visit;
    return search->on_request & (entry->novelty.sites | (is_sampled ? search->bandit.current : 0));
}

struct operator_mix search_operator_mix(const struct search *search)
{
    const bool *has = search->strategy.has;
    const struct favoured *favoured = &search->queue->favoured;
    combination leads =
        search->visit.entry->novelty.sites | favoured_records_of(favoured, search->visit.entry);
    bool nests = false;
    for (unsigned i = 0; i < objective_count(); i++)
        nests |= combination_has(leads & favoured->chosen, i) && objective_at(i)->grows_by_nesting;
    return (struct operator_mix){
        .focus = has[FEATURE_DIFF_RANGE] ? search->visit.entry->diff : (struct diff_range){ 0 },
        .nesting_percent = has[FEATURE_NESTING] && nests ? NESTING_PERCENT : 0,
        .splice_diff_percent = has[FEATURE_SPLICE_DIFF] ? SPLICE_DIFF_PERCENT : 0,
        .splice_percent = SPLICE_PERCENT,
    };
}
