#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "config.h"
#include "feedback/objectives.h"
#include "search/priority.h"
#include "search/search.h"
#include "test/unit/corpus_fixture.h"

/* Every entry hits the same edge, and the first is the cheapest. */
static void fill(struct queue *queue, size_t count)
{
    struct run_result run = run_with(TRACE(CELL(1, 1)), 1, 0, 0);
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = add_fileless(queue, 1);
        queue_measure(queue, entry, &run, 1 + entry->id);
    }
}

static struct rng rng;
static struct overflows overflows;

static struct search *start(struct queue *queue, enum policy policy)
{
    struct strategy strategy = strategy_preset(policy);
    strategy.bandit.objectives = USUAL_OBJECTIVES;
    rng = rng_from_seed(1);
    overflows = overflows_start();
    queue_init(queue, NULL);
    return search_create(&strategy, queue, &overflows, &rng);
}

static void finish(struct search *search)
{
    queue_free(search->queue);
    overflows_free(&overflows);
    search_destroy(search);
}

static uint32_t visit(struct search *search)
{
    struct entry *entry = search_next(search, 0);
    queue_mark_fuzzed(search->queue, entry);
    return entry->id;
}

static void test_a_short_queue_is_visited_in_order_without_its_disabled_entries(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_OFF);
    fill(&queue, 3);
    queue_disable(&queue, queue.entries[1]);
    for (uint32_t i = 0; i < 6; i++)
        assert_int_equal(visit(search), i % 2 * 2);
    assert_int_equal(search->order.cycles_done, 2);
    assert_int_equal(search->order.cycles_without_finds, 2);

    fill(&queue, 1);
    assert_int_equal(visit(search), 3);
    assert_int_equal(visit(search), 0);
    assert_int_equal(search->order.cycles_without_finds, 0);

    queue_order_start_at(&search->order, &queue, 3);
    assert_int_equal(visit(search), 3);
    for (size_t i = 0; i < queue.count; i++)
        queue_disable(&queue, queue.entries[i]);
    assert_null(search_next(search, 0));
    finish(search);
}

/* Goes once through 10,000 entries that are not favoured and were never fuzzed. */
static unsigned visits_in_a_cycle(uint64_t cycles_done, bool favourite_waits)
{
    struct queue queue;
    struct search *search = start(&queue, POLICY_OFF);
    search->order.cycles_done = cycles_done;
    fill(&queue, 10001);
    if (!favourite_waits)
        queue_mark_fuzzed(&queue, queue.entries[0]);
    queue_order_start_at(&search->order, &queue, 1);
    unsigned visits = 0;
    while (visit(search) != 0)
        visits++;
    finish(search);
    return visits;
}

static void test_entries_that_are_not_favoured_are_skipped_at_afls_rates(void **state)
{
    (void)state;
    assert_in_range(visits_in_a_cycle(0, true), 60, 140);
    assert_in_range(visits_in_a_cycle(0, false), 400, 600);
    assert_in_range(visits_in_a_cycle(1, false), 2300, 2700);
}

static void test_the_cover_is_redone_only_once_the_runs_have_paid_for_it(void **state)
{
    (void)state;
    enum { FAR_EDGE = 1600 }; /* what 100 runs pay for */
    struct queue queue;
    struct search *search = start(&queue, POLICY_OFF);
    struct run_result run = run_with(TRACE(CELL(FAR_EDGE, 1)), 1, 0, 0);
    queue_measure(&queue, add_fileless(&queue, 2), &run, 1);
    search_next(search, 0);

    struct entry *better = add_fileless(&queue, 1);
    queue_measure(&queue, better, &run, 1);
    search_next(search, 90);
    assert_false(better->favoured);
    search_next(search, 110);
    assert_true(better->favoured);
    assert_int_equal(queue.favoured.count, 1);
    finish(search);
}

static struct entry *add_kept(struct queue *queue, struct novelty novelty, uint32_t edge,
                              uint64_t stack_bytes)
{
    struct entry *entry = add_fileless(queue, 1);
    struct run_result run = run_with(TRACE(CELL(edge, 1)), 1, stack_bytes, 0);
    queue_set_novelty(entry, novelty);
    queue_measure(queue, entry, &run, 1 + entry->id);
    return entry;
}

static void test_priority_grows_with_new_edges_and_falls_with_fuzz_time(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    assert_null(priority_first(search->priority, &queue));
    struct entry *rich = add_kept(&queue, (struct novelty){ .new_edges = 25 }, 1, 0);
    struct entry *older = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 2, 0);
    struct entry *newer = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 3, 0);

    assert_ptr_equal(priority_first(search->priority, &queue), rich);
    rich->fuzz_time = 1;
    assert_ptr_equal(priority_first(search->priority, &queue), newer);
    queue_disable(&queue, newer);
    assert_ptr_equal(priority_first(search->priority, &queue), older);
    older->fuzz_time = 1;
    assert_ptr_equal(priority_first(search->priority, &queue), rich);
    finish(search);
}

static struct novelty deeper_in(uint32_t slot, unsigned other_reasons)
{
    return (struct novelty){ .reasons = KEEP_SITE | other_reasons,
                             .sites = combination_of(OBJECTIVE_STACK),
                             .followed_site = 1 + slot * OBJECTIVE_MAX + OBJECTIVE_STACK };
}

static void test_an_entry_near_a_record_comes_first_while_its_objective_is_chosen(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    struct entry *favourite = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 1, 0);
    struct entry *entry = add_kept(&queue, deeper_in(0, 0), 1, 10000);
    struct entry *near = add_kept(&queue, deeper_in(1, 0), 1, 9000);
    add_kept(&queue, deeper_in(2, 0), 1, 1000);

    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_CMP));
    assert_ptr_equal(priority_first(search->priority, &queue), favourite);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    assert_ptr_equal(priority_first(search->priority, &queue), entry);
    entry->fuzz_time = 1;
    assert_ptr_equal(priority_first(search->priority, &queue), near);
    near->fuzz_time = 1;
    assert_ptr_equal(priority_first(search->priority, &queue), favourite);
    finish(search);
}

#define MANY_SITES 256 /* as many as are followed */

static void add_shallow_functions(struct queue *queue, unsigned count)
{
    while (count-- > 0)
        add_kept(queue, deeper_in((uint32_t)queue->count, 0), 1, 1000);
}

static void test_a_rising_recursion_comes_first_however_far_from_the_record(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    struct entry *entry = add_kept(&queue, deeper_in(0, 0), 1, 1000000);

    /* New code makes a function deeper too, but that leads no further. */
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 1000);
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 2000);
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 3000);
    assert_ptr_equal(priority_first(search->priority, &queue), entry);

    /* Other functions come and go, before it has risen and after. */
    add_shallow_functions(&queue, MANY_SITES);
    add_kept(&queue, deeper_in(2, KEEP_EDGE), 1, 1000);
    add_shallow_functions(&queue, 10);
    add_kept(&queue, deeper_in(2, 0), 1, 2000);
    struct entry *rising = add_kept(&queue, deeper_in(2, 0), 1, 3000);
    add_shallow_functions(&queue, 3 * MANY_SITES);
    assert_ptr_equal(priority_first(search->priority, &queue), rising);

    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_CMP));
    assert_ptr_equal(priority_first(search->priority, &queue), entry);
    finish(search);
}

static void test_many_recursions_do_not_crowd_out_a_favourite(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    struct entry *favourite = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 1, 0);
    add_kept(&queue, deeper_in(0, 0), 1, 1000000)->fuzz_time = 1;
    for (uint32_t i = 0; i < 200; i++)
        add_kept(&queue, deeper_in(1 + i % 20, 0), 1, 1000 + i);
    assert_ptr_equal(priority_first(search->priority, &queue), favourite);
    finish(search);
}

static void test_choosing_by_priority_still_reaches_every_entry(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    fill(&queue, 50);
    unsigned to_the_favourite = 0;
    for (int i = 0; i < 1000; i++)
        to_the_favourite += visit(search) == 0;
    assert_in_range(to_the_favourite, 800, 900);
    assert_int_equal(queue.pending, 0);
    finish(search);
}

static void test_best_entries_are_favoured_unless_that_is_switched_off(void **state)
{
    (void)state;
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++) {
        struct queue queue;
        struct search *search = start(&queue, policy);
        add_kept(&queue, (struct novelty){ 0 }, 1, 0);
        struct entry *deepest = add_kept(&queue, deeper_in(0, 0), 1, 10000);
        search_begin_round(search, 0);
        assert_int_equal(deepest->favoured, policy != POLICY_OFF);
        finish(search);
    }
}

static void test_a_stage_needs_its_switch_and_waits_while_it_is_over_its_share(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_OFF);
    const struct terms terms = { .feature = FEATURE_TRIM, .time_percent = 10 };
    assert_true(search_allows(search, &terms, 100, 1000));
    assert_false(search_allows(search, &terms, 101, 1000));
    assert_true(search_allows(search, &(struct terms){ 0 }, 1000, 1000));
    assert_false(search_allows(search, &(struct terms){ .feature = FEATURE_NESTING }, 0, 1000));
    finish(search);
}

static void test_first_visits_are_short_and_then_double_up_to_the_energy(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    const struct terms terms = { .length = LENGTH_ENERGY };
    queue_measure(&queue, add_fileless(&queue, 1), &(struct run_result){ 0 }, 1000);
    search_on_seeds(search);
    search_begin_round(search, 0);
    const uint64_t expected[] = { 96, 96, 192, 384, 768, ENERGY_TYPICAL, ENERGY_TYPICAL };
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        search_next(search, 0);
        queue.favoured.pending = 1; /* so that every visit has the same energy */
        uint64_t runs = search_budget(search, &terms, 0).runs;
        assert_in_range(runs, expected[i] * 99 / 100, expected[i]); /* each is rounded down */
        search_on_visit(search, (struct budget){ runs, 1000 * runs });
    }
    finish(search);
}

static void test_after_an_overflow_deep_entries_get_only_their_share(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_OFF);
    add_kept(&queue, deeper_in(0, 0), 1, 1000000);
    search_next(search, 0);
    overflows.least = 0;
    overflows.near_runs.spent_ns = 1000;
    assert_false(search_postpones(search, 1000));
    overflows_remember(&overflows, &(struct run_result){ 0 });
    assert_true(search_postpones(search, 1000));
    assert_false(search_postpones(search, 1000 * 100 / OVERFLOW_TIME_PERCENT));
    finish(search);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_short_queue_is_visited_in_order_without_its_disabled_entries),
        cmocka_unit_test(test_entries_that_are_not_favoured_are_skipped_at_afls_rates),
        cmocka_unit_test(test_the_cover_is_redone_only_once_the_runs_have_paid_for_it),
        cmocka_unit_test(test_priority_grows_with_new_edges_and_falls_with_fuzz_time),
        cmocka_unit_test(test_an_entry_near_a_record_comes_first_while_its_objective_is_chosen),
        cmocka_unit_test(test_a_rising_recursion_comes_first_however_far_from_the_record),
        cmocka_unit_test(test_many_recursions_do_not_crowd_out_a_favourite),
        cmocka_unit_test(test_choosing_by_priority_still_reaches_every_entry),
        cmocka_unit_test(test_best_entries_are_favoured_unless_that_is_switched_off),
        cmocka_unit_test(test_a_stage_needs_its_switch_and_waits_while_it_is_over_its_share),
        cmocka_unit_test(test_first_visits_are_short_and_then_double_up_to_the_energy),
        cmocka_unit_test(test_after_an_overflow_deep_entries_get_only_their_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
