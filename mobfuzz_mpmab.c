#include "mobfuzz_mpmab.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"

/* The same for the baseline that a round is compared with. Stack and cmp values rise under any arm,
 * and a baseline that lagged far behind would credit the rise to whichever arm came last. */
#define MPMAB_BASELINE_DISCOUNT 0.95

/* A value counts as at most this many times its baseline, and at least the inverse, so that one
 * odd round or one very deep seed cannot decide the next hour. */
#define MPMAB_RATIO_LIMIT 4.0

/* With more arms than this, the adaptive pioneer stage plays only all objectives together and each
 * alone: a shorter share of one round would measure noise. */
#define MPMAB_PIONEER_MAX_ARMS 15

/* AFL's rule: the runs for a score of 100%, and the greatest score as a multiple of that. */
#define ENERGY_AFL_RUNS      256
#define ENERGY_AFL_MAX_SCORE 16

/* A visit lasts at most this part of a full round, so that a round's values come from many seeds.
 * A short --round does not push that below the second figure, which a stage needs for its work. */
#define VISITS_PER_ROUND_MIN 60
#define VISIT_LIMIT_MIN_MS   200

/* Each round, the finds of older ones keep this share of their weight. */
#define FINDS_DISCOUNT 0.5

/* Equation 5 counts runs per minute, whatever the length of a round. */
#define EXECS_SECONDS 60

struct mpmab_config mpmab_default_config(enum arm_rule arms, enum energy_rule energy)
{
    return (struct mpmab_config){
        .arms = arms,
        .energy = energy,
        .round_ns = MPMAB_ROUND_SECONDS * NS_PER_SECOND,
        .lambda = MPMAB_LAMBDA,
        .gamma = arms == ARMS_PAPER ? MPMAB_PAPER_GAMMA : MPMAB_ADAPTIVE_GAMMA,
        .nic_threshold = MPMAB_NIC_THRESHOLD,
    };
}

void mpmab_init(struct mpmab *bandit, const struct mpmab_config *config)
{
    *bandit = (struct mpmab){ .config = *config, .current = config->objectives };
}

/* Means and ratios */

static void mean_add(struct mpmab_mean *mean, double value)
{
    mean->sum += value;
    mean->weight += 1;
}

static void mean_discount(struct mpmab_mean *mean, double discount)
{
    mean->sum *= discount;
    mean->weight *= discount;
}

static double mean_of(struct mpmab_mean mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : 0;
}

/* An objective that has only ever been 0 is neither above its mean nor below. */
static double ratio(double value, double mean)
{
    return mean > 0 ? value / mean : 1;
}

static double bounded(double ratio_to_mean)
{
    return CLAMP(ratio_to_mean, 1 / MPMAB_RATIO_LIMIT, MPMAB_RATIO_LIMIT);
}

/* Within 0.09 of log2, read straight from the exponent and fraction, since every run needs one per
 * objective. 0 counts as 1. */
static double rough_log2(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value > 0 ? (double)bits * 0x1p-52 - 1023 : 0;
}

static bool is_speed(const struct mpmab *bandit, unsigned objective)
{
    return combination_has(bandit->config.speed, objective);
}

/* The history of the objective's value for a round, as against its value for a run. */
static const struct mpmab_history *round_history(const struct mpmab *bandit, unsigned objective)
{
    return is_speed(bandit, objective) ? &bandit->runs_per_second : &bandit->per_run[objective];
}

/* Arms and the pioneer stage */

/* Walks the arms from all objectives down to 0, which is no arm. */
static combination next_arm(const struct mpmab *bandit, combination arm)
{
    return (arm - 1) & bandit->config.objectives;
}

static unsigned arm_count(const struct mpmab *bandit)
{
    return (1u << combination_size(bandit->config.objectives)) - 1;
}

static bool pioneer_is_abridged(const struct mpmab *bandit)
{
    return bandit->config.arms == ARMS_ADAPTIVE && arm_count(bandit) > MPMAB_PIONEER_MAX_ARMS;
}

static unsigned pioneer_rounds(const struct mpmab *bandit)
{
    return pioneer_is_abridged(bandit) ? 1 + combination_size(bandit->config.objectives)
                                       : arm_count(bandit);
}

/* All objectives first, then the narrower arms before the broader, unless a seed shuffles them. */
static combination pioneer_arm(const struct mpmab *bandit)
{
    combination all = bandit->config.objectives;
    combination arms[COMBINATION_LIMIT] = { all };
    unsigned count = 1;
    for (unsigned size = 1; count < pioneer_rounds(bandit); size++)
        for (combination arm = 1; arm < all; arm++)
            if ((arm & all) == arm && combination_size(arm) == size)
                arms[count++] = arm;

    struct rng rng = rng_from_seed(bandit->config.pioneer_seed);
    for (unsigned last = count - 1; bandit->config.pioneer_seed && last > 1; last--) {
        unsigned other = 1 + (unsigned)rng_below(&rng, last);
        combination moved = arms[last];
        arms[last] = arms[other];
        arms[other] = moved;
    }
    return arms[bandit->rounds];
}

/* An arm that the pioneer stage left out starts from what its objectives earned alone. */
static void estimate_unplayed_arms(struct mpmab *bandit)
{
    for (combination arm = bandit->config.objectives; arm; arm = next_arm(bandit, arm)) {
        if (bandit->arms[arm].rounds > 0)
            continue;
        double sum = 0;
        for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
            if (combination_has(arm, objective))
                sum += mean_of(bandit->arms[combination_of(objective)].reward);
        unsigned size = combination_size(arm);
        mean_add(&bandit->arms[arm].reward, sum / size + MPMAB_OBJECTIVE_BONUS * (size - 1));
    }
}

/* Choosing an arm */

/* The n of equation 4. Under the adaptive rule old rounds fade from it. */
static double plays(const struct mpmab *bandit, combination arm)
{
    return bandit->config.arms == ARMS_PAPER ? (double)bandit->arms[arm].rounds
                                             : bandit->arms[arm].reward.weight;
}

/* Equation 4. */
double mpmab_score(const struct mpmab *bandit, combination arm)
{
    if (plays(bandit, arm) == 0)
        return INFINITY;
    double total = 0;
    for (combination other = bandit->config.objectives; other; other = next_arm(bandit, other))
        total += plays(bandit, other);
    double doubt = sqrt(log(MAX(total, 1)) / plays(bandit, arm));
    return mean_of(bandit->arms[arm].reward) + bandit->config.gamma * doubt;
}

static combination best_arm(const struct mpmab *bandit)
{
    combination best = bandit->config.objectives;
    double best_score = -INFINITY;
    for (combination arm = best; arm; arm = next_arm(bandit, arm)) {
        double score = mpmab_score(bandit, arm);
        if (score > best_score) {
            best = arm;
            best_score = score;
        }
    }
    return best;
}

static combination random_arm(const struct mpmab *bandit, struct rng *rng)
{
    combination arm = 0;
    while (arm == 0)
        arm = (combination)rng_next(rng) & bandit->config.objectives;
    return arm;
}

static combination choose_arm(const struct mpmab *bandit, struct rng *rng)
{
    if (bandit->config.arms == ARMS_ALL)
        return bandit->config.objectives;
    if (bandit->rounds < pioneer_rounds(bandit))
        return pioneer_arm(bandit);
    return bandit->config.arms == ARMS_UNIFORM ? random_arm(bandit, rng) : best_arm(bandit);
}

/* Playing a round */

combination mpmab_begin_round(struct mpmab *bandit, uint64_t now_ns, struct rng *rng)
{
    bandit->tally = (struct mpmab_tally){ .started_ns = now_ns };
    bandit->current = choose_arm(bandit, rng);
    return bandit->current;
}

uint64_t mpmab_round_deadline_ns(const struct mpmab *bandit)
{
    uint64_t length_ns = bandit->config.round_ns;
    if (bandit->config.arms == ARMS_ADAPTIVE && bandit->rounds < pioneer_rounds(bandit))
        length_ns /= pioneer_rounds(bandit);
    return bandit->tally.started_ns + MAX(length_ns, 1);
}

void mpmab_count_run(struct mpmab *bandit, const struct objective_values *values)
{
    bandit->tally.runs++;
    /* Those that are not in use are reported too, so that campaigns can be compared. */
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        bandit->tally.sum.value[objective] += values->value[objective];
    for (combination rest = bandit->config.objectives; rest; rest &= rest - 1) {
        int objective = __builtin_ctz(rest);
        bandit->tally.log_sum.value[objective] += rough_log2(values->value[objective]);
    }
}

void mpmab_count_reward(struct mpmab *bandit, double reward)
{
    bandit->tally.reward += reward;
}

static double per_run(const struct mpmab *bandit, double sum)
{
    return bandit->tally.runs ? sum / (double)bandit->tally.runs : 0;
}

struct mpmab_round mpmab_round_so_far(const struct mpmab *bandit, uint64_t now_ns)
{
    const struct mpmab_tally *tally = &bandit->tally;
    double seconds = (double)(now_ns - tally->started_ns) / NS_PER_SECOND;
    struct mpmab_round round = {
        .number = bandit->rounds + 1,
        .played = bandit->current,
        .runs = tally->runs,
        .runs_per_second = seconds > 0 ? (double)tally->runs / seconds : 0,
    };
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        round.values.value[objective] = is_speed(bandit, objective)
                                            ? round.runs_per_second
                                            : per_run(bandit, tally->sum.value[objective]);
    return round;
}

/* Rewarding a round */

/* A round's value against the past: as the paper compares them, and as the adaptive rule does. */
struct standing {
    double plain;
    double recent;
};

/* Equation 1, whose mean includes the round itself. */
static struct standing history_add(struct mpmab_history *history, double value, double log_value)
{
    history->last = value;
    mean_add(&history->plain, value);
    mean_discount(&history->recent, MPMAB_BASELINE_DISCOUNT);
    mean_add(&history->recent, log_value);
    return (struct standing){ .plain = ratio(value, mean_of(history->plain)),
                              .recent = bounded(exp2(log_value - mean_of(history->recent))) };
}

/* Equations 2 and 3, for every arm whether it was played or not. */
static void reward_as_printed(struct mpmab *bandit, const struct standing *objectives,
                              struct standing speed)
{
    double t = (double)bandit->rounds;
    for (combination arm = bandit->config.objectives; arm; arm = next_arm(bandit, arm)) {
        double sum = 0;
        for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
            if (combination_has(arm, objective))
                sum += t * (objectives[objective].plain - bandit->config.lambda * speed.plain);
        unsigned size = combination_size(arm);
        mean_add(&bandit->arms[arm].reward, sum / size + t * size);
    }
}

/* The round's finds against those of the last few, since they fall under any arm. One is added to
 * both, so that a round with none is no worse than the others on a plateau. */
static double standing_of_finds(struct mpmab *bandit, double seconds)
{
    struct mpmab_mean *usual = &bandit->reward_per_second;
    mean_discount(usual, FINDS_DISCOUNT);
    usual->sum += bandit->tally.reward;
    usual->weight += seconds;
    return bounded((bandit->tally.reward + 1) / (mean_of(*usual) * seconds + 1));
}

static void reward_adaptively(struct mpmab *bandit, const struct standing *objectives,
                              struct standing speed, double finds)
{
    double memory = MAX(1, (double)arm_count(bandit) / MPMAB_DISCOUNT_ARMS);
    for (combination arm = bandit->config.objectives; arm; arm = next_arm(bandit, arm))
        mean_discount(&bandit->arms[arm].reward, pow(MPMAB_DISCOUNT, 1 / memory));

    double sum = 0;
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        if (combination_has(bandit->current, objective))
            sum += objectives[objective].recent;
    unsigned size = combination_size(bandit->current);
    double reward = MPMAB_FINDS_WEIGHT * (finds - 1) + sum / size -
                    bandit->config.lambda / speed.recent + MPMAB_OBJECTIVE_BONUS * size;
    mean_add(&bandit->arms[bandit->current].reward, reward);

    if (bandit->rounds == pioneer_rounds(bandit))
        estimate_unplayed_arms(bandit);
}

static bool an_objective_dropped(const struct mpmab *bandit, const struct mpmab_round *round)
{
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++) {
        double before = round_history(bandit, objective)->last;
        if (combination_has(round->played, objective) && before > 0 &&
            (round->values.value[objective] - before) / before < bandit->config.nic_threshold)
            return true;
    }
    return false;
}

struct mpmab_round mpmab_end_round(struct mpmab *bandit, uint64_t now_ns)
{
    struct mpmab_round round = mpmab_round_so_far(bandit, now_ns);
    round.wants_nic = an_objective_dropped(bandit, &round);
    bandit->rounds++;
    bandit->arms[bandit->current].rounds++;

    struct standing speed = history_add(&bandit->runs_per_second, round.runs_per_second,
                                        rough_log2(round.runs_per_second));
    struct standing objectives[OBJECTIVE_MAX];
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++) {
        struct standing standing = history_add(
            &bandit->per_run[objective], per_run(bandit, bandit->tally.sum.value[objective]),
            per_run(bandit, bandit->tally.log_sum.value[objective]));
        objectives[objective] = is_speed(bandit, objective) ? speed : standing;
    }

    if (bandit->config.arms == ARMS_PAPER)
        reward_as_printed(bandit, objectives, speed);
    else if (bandit->config.arms == ARMS_ADAPTIVE)
        reward_adaptively(
            bandit, objectives, speed,
            standing_of_finds(bandit, (double)(now_ns - bandit->tally.started_ns) / NS_PER_SECOND));
    return round;
}

/* Energy */

/* Equations 5 and 6. An objective whose mean is 0 says nothing about energy, and is left out. */
static double average_energy(const struct mpmab *bandit, uint64_t now_ns)
{
    struct mpmab_round so_far = mpmab_round_so_far(bandit, now_ns);
    bool first = bandit->rounds == 0;
    double execs = EXECS_SECONDS * (first ? so_far.runs_per_second : bandit->runs_per_second.last);

    struct mpmab_mean energy = { 0 };
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++) {
        double mean = first ? so_far.values.value[objective]
                            : mean_of(round_history(bandit, objective)->plain);
        if (combination_has(bandit->current, objective) && mean > 0)
            mean_add(&energy, execs / mean);
    }
    return energy.weight > 0 ? mean_of(energy) : ENERGY_TYPICAL;
}

/* A seed's value against that of other runs. */
static double seed_ratio(const struct mpmab *bandit, unsigned objective, double value)
{
    return ratio(value, bandit->rounds == 0 ? per_run(bandit, bandit->tally.sum.value[objective])
                                            : mean_of(bandit->per_run[objective].plain));
}

/* The bracket of equation 8. */
static double merit(const struct mpmab *bandit, const struct mpmab_visit *visit)
{
    struct mpmab_mean ratios = { 0 };
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        if (combination_has(bandit->current, objective))
            mean_add(&ratios,
                     bounded(seed_ratio(bandit, objective, visit->values.value[objective])));
    return mean_of(ratios) + combination_size(visit->records & bandit->current);
}

/* Equations 7 and 8. */
static double objective_energy(const struct mpmab *bandit, const struct mpmab_visit *visit,
                               uint64_t now_ns)
{
    double energy = average_energy(bandit, now_ns);
    return visit->exploring ? energy : energy * merit(bandit, visit);
}

/* The factor of the first step that a value is above. The last step takes all that is left. */
struct step {
    double above;
    double factor;
};

static double step_factor(const struct step *steps, size_t count, double value)
{
    size_t i = 0;
    while (i + 1 < count && value <= steps[i].above)
        i++;
    return steps[i].factor;
}

/* AFL's rule: more runs for a seed that is fast, covers much, came late or lies deep. */
static double afl_energy(const struct mpmab_visit *visit)
{
    static const struct step time[] = { { 10, 0.1 },       { 4, 0.25 },    { 2, 0.5 },
                                        { 4.0 / 3, 0.75 }, { 1.0 / 2, 1 }, { 1.0 / 3, 1.5 },
                                        { 1.0 / 4, 2 },    { 0, 3 } };
    static const struct step edges[] = { { 10.0 / 3, 3 }, { 2, 2 },          { 4.0 / 3, 1.5 },
                                         { 2.0 / 3, 1 },  { 1.0 / 2, 0.75 }, { 1.0 / 3, 0.5 },
                                         { 0, 0.25 } };
    static const struct step lateness[] = { { 3, 4 }, { 0, 2 }, { 0, 1 } };
    static const struct step depth[] = { { 25, 5 }, { 13, 4 }, { 7, 3 }, { 3, 2 }, { 0, 1 } };

    double score = step_factor(time, COUNT_OF(time), ratio(visit->run_time, visit->mean_run_time)) *
                   step_factor(edges, COUNT_OF(edges), ratio(visit->edges, visit->mean_edges)) *
                   step_factor(lateness, COUNT_OF(lateness), visit->cycles_late) *
                   step_factor(depth, COUNT_OF(depth), visit->depth);
    return ENERGY_AFL_RUNS * MIN(score, ENERGY_AFL_MAX_SCORE);
}

unsigned mpmab_energy(struct mpmab *bandit, const struct mpmab_visit *visit, uint64_t now_ns)
{
    double wanted = bandit->config.energy == ENERGY_AFL ? afl_energy(visit)
                    : bandit->config.energy == ENERGY_PAPER
                        ? objective_energy(bandit, visit, now_ns)
                        : visit->learned_runs;
    double granted = CLAMP(wanted, ENERGY_FLOOR, ENERGY_CEILING);
    bandit->visits++;
    bandit->clamped_visits += granted != wanted;
    return (unsigned)lround(granted);
}

uint64_t mpmab_visit_limit_ns(const struct mpmab *bandit)
{
    return MAX(bandit->config.round_ns / VISITS_PER_ROUND_MIN, VISIT_LIMIT_MIN_MS * NS_PER_MS);
}

/* Restoring */

static bool mean_is_valid(struct mpmab_mean mean)
{
    return isfinite(mean.weight) && mean.weight >= 0 && isfinite(mean.sum) &&
           isfinite(mean_of(mean));
}

static bool history_is_valid(const struct mpmab_history *history)
{
    return isfinite(history->last) && mean_is_valid(history->plain) &&
           mean_is_valid(history->recent);
}

static bool learning_is_valid(const struct mpmab *bandit)
{
    bool valid = mean_is_valid(bandit->reward_per_second) &&
                 history_is_valid(&bandit->runs_per_second) && bandit->runs_per_second.last >= 0;
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        valid = valid && history_is_valid(&bandit->per_run[objective]);

    uint64_t rounds = 0;
    for (combination arm = bandit->config.objectives; arm; arm = next_arm(bandit, arm)) {
        valid = valid && mean_is_valid(bandit->arms[arm].reward);
        rounds += bandit->arms[arm].rounds;
    }
    return valid && rounds == bandit->rounds && bandit->clamped_visits <= bandit->visits;
}

bool mpmab_restore(struct mpmab *bandit, const struct mpmab *saved)
{
    struct mpmab_config config = bandit->config;
    if (saved->config.arms != config.arms || saved->config.objectives != config.objectives ||
        saved->config.speed != config.speed || !learning_is_valid(saved))
        return false;

    *bandit = *saved;
    bandit->config = config;
    bandit->config.pioneer_seed = saved->config.pioneer_seed; /* to finish in the order begun */
    bandit->current = config.objectives;
    bandit->tally = (struct mpmab_tally){ 0 };
    return true;
}
