/* The paper's multi-player multi-armed bandit (MPMAB). It decides which combination of objectives
 * the next round pursues, how many runs a seed gets, and when NIC starts. docs/algorithm.md gives
 * the equations. Nothing here reads a clock: now_ns is any time that does not run backwards.
 *
 *     mpmab_init, then perhaps mpmab_restore
 *     for each round:
 *         mpmab_begin_round
 *         until mpmab_round_deadline_ns: mpmab_energy for each visit, mpmab_count_run for each run
 *         mpmab_end_round, and NIC early in the next round if that asks for it
 */
#ifndef MOBFUZZ_MPMAB_H
#define MOBFUZZ_MPMAB_H

#include <stdbool.h>
#include <stdint.h>

#include "base/objective_set.h"
#include "base/rng.h"

/* How a round's combination is chosen: by discounted rewards, by equations 1 to 4 as printed, at
 * random, or not at all. */
enum arm_rule { ARMS_ADAPTIVE, ARMS_PAPER, ARMS_UNIFORM, ARMS_ALL, ARM_RULE_COUNT };

/* How a seed's energy is set: by what visits have yielded, by equations 5 to 8, or as AFL does. */
enum energy_rule { ENERGY_ADAPTIVE, ENERGY_PAPER, ENERGY_AFL, ENERGY_RULE_COUNT };

struct mpmab_config {
    enum arm_rule arms;
    enum energy_rule energy;
    combination objectives; /* those in use, at least one; the arms are its non-empty subsets */
    combination speed;      /* the one objective that is speed, or 0. It need not be in use. */
    uint64_t round_ns;
    double lambda;         /* weight of the slowdown term */
    double gamma;          /* weight of exploration */
    double nic_threshold;  /* the relative change that starts NIC; negative */
    uint64_t pioneer_seed; /* shuffles the pioneer stage after its first round, unless 0 */
};

/* The defaults for these rules. The caller fills in objectives and speed. */
struct mpmab_config mpmab_default_config(enum arm_rule arms, enum energy_rule energy);

/* A weighted mean of a series. */
struct mpmab_mean {
    double sum;
    double weight;
};

struct mpmab_arm {
    struct mpmab_mean reward;
    uint64_t rounds; /* in which it was played */
};

/* What the runs of the current round add up to. */
struct mpmab_tally {
    uint64_t started_ns;
    uint64_t runs;
    double reward;
    struct objective_values sum;
    struct objective_values log_sum;
};

/* The finished rounds of one quantity. */
struct mpmab_history {
    double last;
    struct mpmab_mean plain;  /* equation 1 */
    struct mpmab_mean recent; /* of logarithms, discounted: the adaptive baseline */
};

/* Read it freely; change it only by the functions. */
struct mpmab {
    struct mpmab_config config;
    combination current; /* the arm of this round; every objective under ARMS_ALL */
    uint64_t rounds;     /* finished so far */
    uint64_t visits;
    uint64_t clamped_visits; /* whose energy met the floor or the ceiling */

    struct mpmab_tally tally;
    struct mpmab_history runs_per_second;
    struct mpmab_mean reward_per_second; /* of the last few rounds */
    struct mpmab_history per_run[OBJECTIVE_MAX];
    struct mpmab_arm arms[COMBINATION_LIMIT]; /* by combination */
};

void mpmab_init(struct mpmab *bandit, const struct mpmab_config *config);

/* Takes over what a saved bandit had learned, and keeps its own config. Returns false, changing
 * nothing, if the saved one is damaged or had another rule or other objectives. */
bool mpmab_restore(struct mpmab *bandit, const struct mpmab *saved);

/* Chooses the round's combination (equation 4), and forgets the runs counted so far. */
combination mpmab_begin_round(struct mpmab *bandit, uint64_t now_ns, struct rng *rng);

uint64_t mpmab_round_deadline_ns(const struct mpmab *bandit);

/* For every run that did not time out. Costs a few nanoseconds. */
void mpmab_count_run(struct mpmab *bandit, const struct objective_values *values);

/* For every find, with its worth. */
void mpmab_count_reward(struct mpmab *bandit, double reward);

struct mpmab_round {
    uint64_t number; /* from 1 */
    combination played;
    uint64_t runs;
    double runs_per_second;
    struct objective_values values; /* runs per second for speed, else the mean over the runs */
    bool wants_nic;                 /* an objective of the combination played has dropped */
};

/* The current round as it stands, for display. */
struct mpmab_round mpmab_round_so_far(const struct mpmab *bandit, uint64_t now_ns);

/* Rewards the arms (equations 1 to 3). */
struct mpmab_round mpmab_end_round(struct mpmab *bandit, uint64_t now_ns);

/* The arm's score by equation 4, or by its adaptive form. Infinite while nothing is known of it. */
double mpmab_score(const struct mpmab *bandit, combination arm);

/* A seed that is about to be fuzzed. */
struct mpmab_visit {
    double learned_runs; /* for ENERGY_ADAPTIVE */

    /* For ENERGY_PAPER. */
    bool exploring;                 /* some favoured seed has never been fuzzed */
    struct objective_values values; /* of the seed's own run */
    combination records;            /* the objectives whose record it holds */

    /* For ENERGY_AFL. Means are over the queue; times are in any one unit. */
    double run_time, mean_run_time;
    double edges, mean_edges;
    unsigned depth;       /* generations since an initial seed */
    unsigned cycles_late; /* queue cycles that had passed when it was found; 0 once fuzzed */
};

/* The number of runs that the visit gets (equations 5 to 8). Counts the visit. */
unsigned mpmab_energy(struct mpmab *bandit, const struct mpmab_visit *visit, uint64_t now_ns);

/* The time after which a visit ends, whatever energy it has left. */
uint64_t mpmab_visit_limit_ns(const struct mpmab *bandit);

#endif
