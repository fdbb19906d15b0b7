#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "config.h"
#include "corpus/schedule.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_short_queue_is_visited_in_order_without_its_disabled_entries),
        cmocka_unit_test(test_entries_that_are_not_favoured_are_skipped_at_afls_rates),
        cmocka_unit_test(test_the_cover_is_redone_only_once_the_runs_have_paid_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
