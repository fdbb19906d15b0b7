#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "config.h"
#include "feedback/objectives.h"
#include "search/queue_order.h"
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

static uint32_t visit(struct schedule *schedule, struct queue *queue, struct rng *rng)
{
    struct entry *entry = schedule_next(schedule, queue, 0, rng);
    queue_mark_fuzzed(queue, entry);
    return entry->id;
}

static void test_a_short_queue_is_visited_in_order_without_its_disabled_entries(void **state)
{
    (void)state;
    struct queue queue;
    struct schedule schedule = { 0 };
    struct rng rng = rng_from_seed(1);
    queue_init(&queue, NULL);
    fill(&queue, 3);
    queue_disable(&queue, queue.entries[1]);
    for (uint32_t i = 0; i < 6; i++)
        assert_int_equal(visit(&schedule, &queue, &rng), i % 2 * 2);
    assert_int_equal(schedule.cycles_done, 2);
    assert_int_equal(schedule.cycles_without_finds, 2);

    fill(&queue, 1);
    assert_int_equal(visit(&schedule, &queue, &rng), 3);
    assert_int_equal(visit(&schedule, &queue, &rng), 0);
    assert_int_equal(schedule.cycles_without_finds, 0);

    schedule_start_at(&schedule, &queue, 3);
    assert_int_equal(visit(&schedule, &queue, &rng), 3);
    for (size_t i = 0; i < queue.count; i++)
        queue_disable(&queue, queue.entries[i]);
    assert_null(schedule_next(&schedule, &queue, 0, &rng));
    queue_free(&queue);
}

/* Goes once through 10,000 entries that are not favoured and were never fuzzed. */
static unsigned visits_in_a_cycle(uint64_t cycles_done, bool favourite_waits)
{
    struct queue queue;
    struct schedule schedule = { .cycles_done = cycles_done };
    struct rng rng = rng_from_seed(1);
    queue_init(&queue, NULL);
    fill(&queue, 10001);
    if (!favourite_waits)
        queue_mark_fuzzed(&queue, queue.entries[0]);
    schedule_start_at(&schedule, &queue, 1);
    unsigned visits = 0;
    while (visit(&schedule, &queue, &rng) != 0)
        visits++;
    queue_free(&queue);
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
    enum { FAR_EDGE = 100 * COVER_STEPS_PER_RUN };
    struct queue queue;
    struct schedule schedule = { 0 };
    struct rng rng = rng_from_seed(1);
    struct run_result run = run_with(TRACE(CELL(FAR_EDGE, 1)), 1, 0, 0);
    queue_init(&queue, NULL);
    queue_measure(&queue, add_fileless(&queue, 2), &run, 1);
    schedule_next(&schedule, &queue, 0, &rng);

    struct entry *better = add_fileless(&queue, 1);
    queue_measure(&queue, better, &run, 1);
    schedule_next(&schedule, &queue, 90, &rng);
    assert_false(better->favoured);
    schedule_next(&schedule, &queue, 110, &rng);
    assert_true(better->favoured);
    assert_int_equal(queue.favoured.count, 1);
    queue_free(&queue);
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

static void test_promise_grows_with_new_edges_and_falls_with_effort(void **state)
{
    (void)state;
    struct queue queue;
    struct climbers climbers = { 0 };
    queue_init(&queue, NULL);
    assert_null(most_promising(&climbers, &queue));
    struct entry *rich = add_kept(&queue, (struct novelty){ .new_edges = 25 }, 1, 0);
    struct entry *older = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 2, 0);
    struct entry *newer = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 3, 0);

    assert_ptr_equal(most_promising(&climbers, &queue), rich);
    rich->effort = 1;
    assert_ptr_equal(most_promising(&climbers, &queue), newer);
    queue_disable(&queue, newer);
    assert_ptr_equal(most_promising(&climbers, &queue), older);
    older->effort = 1;
    assert_ptr_equal(most_promising(&climbers, &queue), rich);
    queue_free(&queue);
}

static struct novelty deeper_in(uint32_t slot, unsigned other_reasons)
{
    return (struct novelty){ .reasons = KEEP_STACK | other_reasons, .stack_slot = slot };
}

static void test_an_entry_near_a_record_is_promising_while_its_objective_is_chosen(void **state)
{
    (void)state;
    struct queue queue;
    struct climbers climbers = { 0 };
    queue_init(&queue, NULL);
    struct entry *favourite = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 1, 0);
    struct entry *entry = add_kept(&queue, deeper_in(0, 0), 1, 10000);
    struct entry *near = add_kept(&queue, deeper_in(1, 0), 1, 9000);
    add_kept(&queue, deeper_in(2, 0), 1, 1000);

    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_CMP));
    assert_ptr_equal(most_promising(&climbers, &queue), favourite);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    assert_ptr_equal(most_promising(&climbers, &queue), entry);
    entry->effort = 1;
    assert_ptr_equal(most_promising(&climbers, &queue), near);
    near->effort = 1;
    assert_ptr_equal(most_promising(&climbers, &queue), favourite);
    queue_free(&queue);
}

static void add_shallow_functions(struct queue *queue, unsigned count)
{
    while (count-- > 0)
        add_kept(queue, deeper_in((uint32_t)queue->count, 0), 1, 1000);
}

static void test_a_rising_recursion_is_promising_however_far_from_the_record(void **state)
{
    (void)state;
    struct queue queue;
    struct climbers climbers = { 0 };
    queue_init(&queue, NULL);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    struct entry *entry = add_kept(&queue, deeper_in(0, 0), 1, 1000000);

    /* New code makes a function deeper too, but that leads no further. */
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 1000);
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 2000);
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 3000);
    assert_ptr_equal(most_promising(&climbers, &queue), entry);

    /* Other functions come and go, before it has risen and after. */
    add_shallow_functions(&queue, RECURSIONS_MAX);
    add_kept(&queue, deeper_in(2, KEEP_EDGE), 1, 1000);
    add_shallow_functions(&queue, 10);
    add_kept(&queue, deeper_in(2, 0), 1, 2000);
    struct entry *rising = add_kept(&queue, deeper_in(2, 0), 1, 3000);
    add_shallow_functions(&queue, 3 * RECURSIONS_MAX);
    assert_ptr_equal(most_promising(&climbers, &queue), rising);

    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_CMP));
    assert_ptr_equal(most_promising(&climbers, &queue), entry);
    queue_free(&queue);
}

static void test_many_recursions_do_not_crowd_out_a_favourite(void **state)
{
    (void)state;
    struct queue queue;
    struct climbers climbers = { 0 };
    queue_init(&queue, NULL);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    struct entry *favourite = add_kept(&queue, (struct novelty){ .new_edges = 1 }, 1, 0);
    add_kept(&queue, deeper_in(0, 0), 1, 1000000)->effort = 1;
    for (uint32_t i = 0; i < 200; i++)
        add_kept(&queue, deeper_in(1 + i % 20, 0), 1, 1000 + i);
    assert_ptr_equal(most_promising(&climbers, &queue), favourite);
    queue_free(&queue);
}

static void test_choosing_by_promise_still_reaches_every_entry(void **state)
{
    (void)state;
    struct queue queue;
    struct schedule schedule = { .by_promise = true };
    struct rng rng = rng_from_seed(1);
    queue_init(&queue, NULL);
    fill(&queue, 50);
    unsigned to_the_favourite = 0;
    for (int i = 0; i < 1000; i++)
        to_the_favourite += visit(&schedule, &queue, &rng) == 0;
    assert_in_range(to_the_favourite, 800, 900);
    assert_int_equal(queue.pending, 0);
    queue_free(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_short_queue_is_visited_in_order_without_its_disabled_entries),
        cmocka_unit_test(test_entries_that_are_not_favoured_are_skipped_at_afls_rates),
        cmocka_unit_test(test_the_cover_is_redone_only_once_the_runs_have_paid_for_it),
        cmocka_unit_test(test_promise_grows_with_new_edges_and_falls_with_effort),
        cmocka_unit_test(test_an_entry_near_a_record_is_promising_while_its_objective_is_chosen),
        cmocka_unit_test(test_a_rising_recursion_is_promising_however_far_from_the_record),
        cmocka_unit_test(test_many_recursions_do_not_crowd_out_a_favourite),
        cmocka_unit_test(test_choosing_by_promise_still_reaches_every_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
