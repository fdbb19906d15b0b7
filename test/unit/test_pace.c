#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "executor/pace.h"

/* What one run costs each way. */
struct program {
    uint64_t fork_ns;
    uint64_t reset_ns;
    uint64_t upkeep_ns;
    bool needs_forks;
};

struct campaign {
    struct pace pace;
    uint64_t now_ns;
    uint64_t rests;
};

/* Returns the runs that were made in that time, in requests of at most a tenth of a second. */
static uint64_t fuzz(struct campaign *campaign, struct program program, uint64_t seconds)
{
    uint64_t runs = 0;
    for (uint64_t end_ns = campaign->now_ns + seconds * NS_PER_SECOND; campaign->now_ns < end_ns;) {
        bool is_resting = pace_is_resting(&campaign->pace, campaign->now_ns);
        uint64_t each_ns = is_resting ? program.fork_ns : program.reset_ns + program.upkeep_ns;
        uint64_t count = MAX(1, MIN(256, 100 * NS_PER_MS / each_ns));
        campaign->now_ns += count * each_ns;
        runs += count;
        if (is_resting)
            continue;
        struct run_result result = { .duration_ns = program.reset_ns,
                                     .fresh = program.needs_forks };
        for (uint64_t i = 0; i < count; i++)
            pace_note_run(&campaign->pace, &result);
        pace_note_pair(&campaign->pace, program.reset_ns, program.fork_ns);
        campaign->rests +=
            pace_judge(&campaign->pace, count * program.upkeep_ns, campaign->now_ns) != PACE_FINE;
    }
    return runs;
}

static void test_the_choice_is_within_a_twentieth_of_the_faster_executor(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    for (unsigned i = 0; i < 100; i++) {
        struct program program = { .fork_ns = (300 + rng_below(&rng, 3000)) * NS_PER_US };
        program.reset_ns = program.fork_ns * (10 + rng_below(&rng, 100)) / 100;
        program.upkeep_ns = program.fork_ns * rng_below(&rng, i % 2 ? 100 : 1000) / 100;
        uint64_t best_ns = MIN(program.fork_ns, program.reset_ns + program.upkeep_ns);
        uint64_t runs = fuzz(&(struct campaign){ 0 }, program, 30);
        assert_true(runs >= 30 * NS_PER_SECOND / best_ns * 95 / 100);
    }
}

static void test_the_choice_follows_the_corpus_both_ways(void **state)
{
    (void)state;
    const struct program lean = { 500 * NS_PER_US, 50 * NS_PER_US, 20 * NS_PER_US, false };
    const struct program unfit[] = { { 500 * NS_PER_US, 50 * NS_PER_US, 2 * NS_PER_MS, false },
                                     { 50 * NS_PER_US, 50 * NS_PER_US, 0, true } };
    for (size_t i = 0; i < 2; i++) {
        struct campaign campaign = { 0 };
        fuzz(&campaign, lean, 60);
        assert_int_equal(campaign.rests, 0);
        fuzz(&campaign, unfit[i], 5);
        assert_true(pace_is_resting(&campaign.pace, campaign.now_ns));
        assert_false(pace_has_recovered(&campaign.pace, campaign.now_ns));
        fuzz(&campaign, lean, 15);
        assert_true(pace_has_recovered(&campaign.pace, campaign.now_ns));
    }
}

static void test_one_slow_request_does_not_cost_reset(void **state)
{
    (void)state;
    struct pace pace = { 0 };
    assert_int_equal(pace_judge(&pace, UINT64_MAX, 0), PACE_FINE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_choice_is_within_a_twentieth_of_the_faster_executor),
        cmocka_unit_test(test_the_choice_follows_the_corpus_both_ways),
        cmocka_unit_test(test_one_slow_request_does_not_cost_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
