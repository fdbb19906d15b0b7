#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "config.h"
#include "search/strategy.h"

enum { SPEED = 1, STACK = 2, CMP = 4, ALL = 7 };

/* Every run has this value of speed, 1/work. */
#define RUN_SPEED 0.01

struct game {
    struct mpmab bandit;
    struct rng rng;
    uint64_t now_ns;
};

static void start_with(struct game *game, const struct mpmab_config *config)
{
    *game = (struct game){ .rng = rng_from_seed(1) };
    mpmab_init(&game->bandit, config);
    mpmab_begin_round(&game->bandit, 0, &game->rng);
}

static void start(struct game *game, enum policy policy, combination objectives)
{
    struct mpmab_config config = strategy_preset(policy).bandit;
    config.objectives = objectives;
    config.speed = SPEED;
    start_with(game, &config);
}

/* Counts 16 equal runs, spread over the time that gives this speed. */
static void run(struct game *game, double runs_per_second, double stack, double cmp)
{
    for (int i = 0; i < 16; i++)
        mpmab_count_run(&game->bandit, &(struct objective_values){ { RUN_SPEED, stack, cmp } });
    game->now_ns += (uint64_t)llround(16.0 * NS_PER_SECOND / runs_per_second);
}

/* Plays the current round to its end, and begins the next. */
static struct mpmab_round play(struct game *game, double runs_per_second, double stack, double cmp)
{
    run(game, runs_per_second, stack, cmp);
    struct mpmab_round round = mpmab_end_round(&game->bandit, game->now_ns);
    mpmab_begin_round(&game->bandit, game->now_ns, &game->rng);
    return round;
}

static unsigned energy(struct game *game, struct mpmab_visit visit)
{
    return mpmab_energy(&game->bandit, &visit, game->now_ns);
}

/*     t  speed stack   means (1)  ratios   R(speed), R(stack) (2)   R(speed) R(stack) R(both) (3)
 *     1   100   10     100  10    1    1   1(1-.1)=.9     .9          1.9      1.9     .9+2=2.9
 *     2   300   10     200  10    1.5  1   2(1.5-.15)=2.7 1.7         4.7      3.7    2.2+4=6.2
 *     3   200   40     200  20    1    2   3(1-.1)=2.7    5.7         5.7      8.7    4.2+6=10.2 */
static void play_worked_example(struct game *game)
{
    start(game, POLICY_PAPER, SPEED | STACK);
    play(game, 100, 10, 0);
    play(game, 300, 10, 0);
    play(game, 200, 40, 0);
}

static void test_paper_scores_follow_equations_1_to_4(void **state)
{
    (void)state;
    struct game game;
    play_worked_example(&game);
    const double doubt = 0.0104815; /* 0.01 * sqrt(ln 3 / 1) */
    assert_float_equal(mpmab_score(&game.bandit, SPEED), (12.3 / 3 + doubt), 1e-5);
    assert_float_equal(mpmab_score(&game.bandit, STACK), (14.3 / 3 + doubt), 1e-5);
    assert_float_equal(mpmab_score(&game.bandit, SPEED | STACK), (19.3 / 3 + doubt), 1e-5);
    assert_int_equal(game.bandit.current, SPEED | STACK);
}

static void test_paper_energy_follows_equations_5_to_8(void **state)
{
    (void)state;
    struct game game;
    play_worked_example(&game);

    /* Execs = 200 * 60. (5): 12000 / 200 = 60 and 12000 / 20 = 600. (6), (7): their mean. */
    struct mpmab_visit visit = { .exploring = true, .values = { { 2 * RUN_SPEED, 60 } } };
    assert_int_equal(energy(&game, visit), 330);

    /* (8): the ratios are 2 and 3, so 330 * 2.5. A record adds 330 if its objective is chosen. */
    visit.exploring = false;
    assert_int_equal(energy(&game, visit), 825);
    visit.records = STACK | CMP;
    assert_int_equal(energy(&game, visit), 1155);

    /* A ratio of 1,000 counts as 4: 330 * ((2 + 4) / 2 + 1). */
    visit.values.value[1] = 20000;
    assert_int_equal(energy(&game, visit), 1320);
    assert_int_equal(game.bandit.clamped_visits, 0);
}

static void test_adaptive_rewards_are_discounted_and_punish_slowness(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_ADAPTIVE, SPEED | STACK);
    play(&game, 128, 16, 0); /* both: 1 - 0.1 + 2 * 0.02 = 0.94 */
    play(&game, 64, 16, 0);

    /* Speed's baseline is (0.95 * 7 + 6) / 1.95 = 6.48718 in log2, so its ratio is 0.71342, and the
     * reward 0.71342 - 0.1 / 0.71342 + 0.02 = 0.59325. The counts are 0.97 and 1, and
     * ln 1.97 = 0.67803. So the doubts are 0.1 * sqrt(0.67803 / 0.97) and 0.1 * sqrt(0.67803). */
    assert_float_equal(mpmab_score(&game.bandit, SPEED | STACK), (0.94 + 0.08361), 1e-4);
    assert_float_equal(mpmab_score(&game.bandit, SPEED), (0.59325 + 0.08234), 1e-4);
    assert_true(isinf(mpmab_score(&game.bandit, STACK)));
}

static void test_slowness_counts_when_speed_is_no_objective(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_ADAPTIVE, STACK | CMP);
    play(&game, 1000, 50, 50);
    assert_int_equal(play(&game, 250, 50, 50).played, STACK);
    assert_int_equal(play(&game, 1000, 50, 50).played, CMP);
    assert_true(mpmab_score(&game.bandit, CMP) > mpmab_score(&game.bandit, STACK) + 0.1);
}

/* Choosing an objective lifts it by 10%, or the one that pays by 60%, shared among those chosen.
 * Returns how much of the best possible lift the policy earns while that one changes twice. */
static double share_of_best_lift(enum policy policy, double growth_per_round)
{
    const unsigned phase_rounds = 480;
    struct game game;
    start(&game, policy, ALL);
    struct rng noise = rng_from_seed(7);
    double earned = 0;
    for (unsigned round = 0; round < 3 * phase_rounds; round++) {
        unsigned paying = (round / phase_rounds + 1) % 3;
        double values[3];
        for (unsigned i = 0; i < 3; i++) {
            double lift = (i == paying ? 0.6 : 0.1) * combination_has(game.bandit.current, i) /
                          combination_size(game.bandit.current);
            earned += lift;
            values[i] = 1000 * (1 + lift) * (0.83 + 0.34 * rng_unit(&noise));
        }
        double trend = pow(growth_per_round, round);
        play(&game, values[0], values[1] * trend, values[2] * trend);
    }
    return earned / (0.6 * 3 * phase_rounds);
}

static void test_adaptive_follows_a_best_arm_that_changes(void **state)
{
    (void)state;
    assert_in_range(100 * share_of_best_lift(POLICY_ADAPTIVE, 1), 65, 100);
    assert_in_range(100 * share_of_best_lift(POLICY_ADAPTIVE, 1.005), 65, 100);
    assert_in_range(100 * share_of_best_lift(POLICY_UNIFORM, 1), 40, 50);
    assert_in_range(100 * share_of_best_lift(POLICY_PAPER, 1), 40, 50);
}

static void test_pioneer_plays_each_arm_once_and_all_objectives_first(void **state)
{
    (void)state;
    unsigned second_arms = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct mpmab_config config = strategy_preset((enum policy)(seed % POLICY_OFF)).bandit;
        config.objectives = ALL;
        config.pioneer_seed = seed;
        struct game game;
        start_with(&game, &config);
        assert_int_equal(play(&game, 100, 1, 1).played, ALL);
        second_arms |= 1u << game.bandit.current;
        for (int round = 1; round < ALL; round++)
            play(&game, 100, 1, 1);
        for (combination arm = 1; arm <= ALL; arm++)
            assert_int_equal(game.bandit.arms[arm].rounds, 1);
    }
    assert_int_equal(second_arms, 0x7e);
}

static uint64_t round_ms(const struct game *game)
{
    return (mpmab_round_deadline_ns(&game->bandit) - game->now_ns) / NS_PER_MS;
}

static void test_adaptive_pioneer_rounds_share_one_round_however_many_objectives(void **state)
{
    (void)state;
    const unsigned rounds[OBJECTIVE_MAX] = { 1, 3, 7, 15, 6, 7, 8, 9, 10, 11, 12, 13 };
    for (unsigned count = 1; count <= OBJECTIVE_MAX; count++) {
        struct game game;
        combination objectives = (1u << count) - 1;
        start(&game, POLICY_ADAPTIVE, objectives);
        for (unsigned round = 0; round < rounds[count - 1]; round++) {
            assert_int_equal(round_ms(&game), 60000 / rounds[count - 1]);
            play(&game, 100, 1, 1);
        }
        assert_int_equal(round_ms(&game), 60000);
        for (combination arm = 1; arm <= objectives; arm++)
            assert_true(isfinite(mpmab_score(&game.bandit, arm)));
    }

    struct game paper;
    start(&paper, POLICY_PAPER, ALL);
    assert_int_equal(round_ms(&paper), 60000);
}

static void test_nic_starts_when_a_played_objective_drops_over_15_percent(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_PAPER, ALL);
    assert_false(play(&game, 1000, 100, 100).wants_nic); /* all: nothing to compare with */
    assert_true(play(&game, 840, 100, 100).wants_nic);   /* speed */
    assert_false(play(&game, 400, 86, 10).wants_nic);    /* stack: only the others fell far */
    assert_true(play(&game, 400, 86, 8).wants_nic);      /* cmp */
    assert_false(play(&game, 800, 200, 0).wants_nic);    /* speed and stack */
    assert_false(play(&game, 800, 200, 0).wants_nic);    /* speed and cmp, which stays 0 */
}

static void test_first_round_takes_energy_from_the_round_so_far(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_PAPER, STACK);
    assert_int_equal(energy(&game, (struct mpmab_visit){ 0 }), ENERGY_TYPICAL);
    run(&game, 1000, 120, 0);
    assert_int_equal(energy(&game, (struct mpmab_visit){ .exploring = true }), 60000 / 120);
}

static void test_energy_is_clamped_and_such_visits_are_counted(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_PAPER, STACK);
    play(&game, 1, 1000, 0);
    assert_int_equal(energy(&game, (struct mpmab_visit){ .exploring = true }), ENERGY_FLOOR);
    play(&game, 1e7, 1000, 0);
    assert_int_equal(energy(&game, (struct mpmab_visit){ .exploring = true }), ENERGY_CEILING);
    assert_int_equal(game.bandit.clamped_visits, 2);
    assert_int_equal(game.bandit.visits, 2);
}

static void test_policy_off_uses_afl_energy(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_OFF, ALL);
    const struct {
        double time, edges;
        unsigned depth, cycles_late, runs;
    } cases[] = {
        { 100, 100, 0, 0, 256 }, { 20, 100, 0, 0, 768 },   { 300, 100, 0, 0, 128 },
        { 100, 250, 0, 0, 512 }, { 100, 30, 0, 0, 64 },    { 100, 100, 8, 0, 768 },
        { 100, 100, 0, 1, 512 }, { 100, 100, 4, 4, 2048 }, { 20, 400, 30, 9, 4096 },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mpmab_visit visit = { .run_time = cases[i].time,
                                     .mean_run_time = 100,
                                     .edges = cases[i].edges,
                                     .mean_edges = 100,
                                     .depth = cases[i].depth,
                                     .cycles_late = cases[i].cycles_late };
        assert_int_equal(energy(&game, visit), cases[i].runs);
        assert_int_equal(play(&game, 100, 1, 1).played, ALL);
    }
}

static void test_empty_rounds_and_zero_values_keep_every_number_finite(void **state)
{
    (void)state;
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++) {
        struct game game;
        start(&game, policy, ALL);
        for (int round = 0; round < 40; round++) {
            if (round % 3 == 2)
                run(&game, 100, 0, 0);
            assert_in_range(energy(&game, (struct mpmab_visit){ 0 }), ENERGY_FLOOR, ENERGY_CEILING);
            mpmab_end_round(&game.bandit, game.now_ns);
            assert_in_range(mpmab_begin_round(&game.bandit, game.now_ns, &game.rng), 1, ALL);
        }
        struct game resumed;
        start(&resumed, policy, ALL);
        assert_true(mpmab_restore(&resumed.bandit, &game.bandit));
    }
}

static void test_restore_keeps_scores_and_refuses_a_foreign_or_damaged_bandit(void **state)
{
    (void)state;
    struct game saved;
    struct game game;
    play_worked_example(&saved);
    start(&game, POLICY_PAPER, SPEED | STACK);
    assert_true(mpmab_restore(&game.bandit, &saved.bandit));
    assert_true(mpmab_score(&game.bandit, STACK) == mpmab_score(&saved.bandit, STACK));

    start(&game, POLICY_PAPER, ALL);
    assert_false(mpmab_restore(&game.bandit, &saved.bandit));
    start(&game, POLICY_ADAPTIVE, SPEED | STACK);
    assert_false(mpmab_restore(&game.bandit, &saved.bandit));
    start(&game, POLICY_PAPER, SPEED | STACK);
    saved.bandit.arms[STACK].reward.sum = NAN;
    assert_false(mpmab_restore(&game.bandit, &saved.bandit));
    assert_int_equal(game.bandit.rounds, 0);
}

static void test_no_damage_to_a_saved_bandit_gives_a_wild_arm_or_energy(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(9);
    for (int trial = 0; trial < 4000; trial++) {
        enum policy policy = trial % 2 ? POLICY_PAPER : POLICY_ADAPTIVE;
        struct game saved;
        struct game game;
        start(&saved, policy, ALL);
        start(&game, policy, ALL);
        for (int round = 0; round < trial % 10; round++)
            play(&saved, 100, 10, 10);
        uint8_t *bytes = (uint8_t *)&saved.bandit;
        bytes[rng_below(&rng, offsetof(struct mpmab, arms[ALL + 1]))] = (uint8_t)rng_next(&rng);

        mpmab_restore(&game.bandit, &saved.bandit);
        assert_in_range(mpmab_begin_round(&game.bandit, 0, &rng), 1, ALL);
        assert_in_range(energy(&game, (struct mpmab_visit){ 0 }), ENERGY_FLOOR, ENERGY_CEILING);
    }
}

static void test_an_arm_whose_rounds_bring_more_finds_is_played_more(void **state)
{
    (void)state;
    struct game game;
    start(&game, POLICY_ADAPTIVE, ALL);
    unsigned plays = 0;
    for (unsigned round = 0; round < 200; round++) {
        plays += game.bandit.current == STACK;
        mpmab_count_reward(&game.bandit, game.bandit.current == STACK ? 60 : 20);
        play(&game, 1000, 100, 100);
    }
    assert_in_range(plays, 60, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_paper_scores_follow_equations_1_to_4),
        cmocka_unit_test(test_paper_energy_follows_equations_5_to_8),
        cmocka_unit_test(test_adaptive_rewards_are_discounted_and_punish_slowness),
        cmocka_unit_test(test_slowness_counts_when_speed_is_no_objective),
        cmocka_unit_test(test_adaptive_follows_a_best_arm_that_changes),
        cmocka_unit_test(test_pioneer_plays_each_arm_once_and_all_objectives_first),
        cmocka_unit_test(test_adaptive_pioneer_rounds_share_one_round_however_many_objectives),
        cmocka_unit_test(test_nic_starts_when_a_played_objective_drops_over_15_percent),
        cmocka_unit_test(test_first_round_takes_energy_from_the_round_so_far),
        cmocka_unit_test(test_energy_is_clamped_and_such_visits_are_counted),
        cmocka_unit_test(test_policy_off_uses_afl_energy),
        cmocka_unit_test(test_empty_rounds_and_zero_values_keep_every_number_finite),
        cmocka_unit_test(test_restore_keeps_scores_and_refuses_a_foreign_or_damaged_bandit),
        cmocka_unit_test(test_no_damage_to_a_saved_bandit_gives_a_wild_arm_or_energy),
        cmocka_unit_test(test_an_arm_whose_rounds_bring_more_finds_is_played_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
