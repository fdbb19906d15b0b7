#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "feedback/feedback.h"
#include "feedback/objectives.h"
#include "protocol/instrumentation.h"
#include "test/unit/corpus_fixture.h"

static struct feedback start(combination objectives)
{
    struct feedback feedback;
    feedback_init(&feedback, memory_alloc(1, sizeof(struct seen)), objectives);
    return feedback;
}

static void finish(struct feedback *feedback)
{
    free(feedback->seen);
    feedback_free(feedback);
}

static struct run_result make_run(struct trace edges, struct trace sites, uint32_t function,
                                  uint64_t stack_bytes)
{
    struct run_result run = run_with(edges, 1, stack_bytes, 0);
    run.sites = sites;
    run.deepest_function = function;
    return run;
}

static const struct trace NOTHING = { 0 };

static unsigned reasons_for(struct feedback *feedback, struct run_result run)
{
    return feedback_evaluate(feedback, &run).reasons;
}

static unsigned evaluate_edges(struct feedback *feedback, struct trace edges)
{
    return reasons_for(feedback, make_run(edges, NOTHING, 0, 0));
}

static unsigned evaluate_site(struct feedback *feedback, uint32_t cell)
{
    return reasons_for(feedback, make_run(NOTHING, TRACE(cell), 0, 0));
}

static unsigned evaluate_stack(struct feedback *feedback, uint32_t function, uint64_t bytes)
{
    return reasons_for(feedback, make_run(NOTHING, NOTHING, function, bytes));
}

static void test_an_edge_and_each_of_its_buckets_is_new_once(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(5, 4))), KEEP_EDGE);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(5, 4))), 0);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(5, 1))), KEEP_BUCKET);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(5, 2), CELL(9, 1))),
                     KEEP_BUCKET | KEEP_EDGE);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(MAP_MAX_EDGES, 1))), 0);
    assert_int_equal(feedback.edges_found, 2);
    finish(&feedback);
}

static void test_a_site_earns_only_until_it_has_matched_in_full(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    assert_int_equal(evaluate_site(&feedback, CELL(3, 2)), KEEP_SITE);
    assert_int_equal(evaluate_site(&feedback, CELL(3, 2)), 0);
    assert_int_equal(evaluate_site(&feedback, CELL(3, 1)), 0);
    assert_int_equal(evaluate_site(&feedback, CELL(3, 9)), KEEP_SITE);
    assert_int_equal(evaluate_site(&feedback, CELL(3, SITE_COMPLETE | 4)), KEEP_SITE);
    assert_int_equal(evaluate_site(&feedback, CELL(3, SITE_COMPLETE | 20)), 0);
    assert_int_equal(evaluate_site(&feedback, CELL(3, 100)), 0);
    finish(&feedback);
}

static void test_each_function_earns_eight_stack_records_per_doubling(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    for (uint32_t function = 1; function <= 2; function++) {
        unsigned kept = 0;
        for (uint64_t bytes = 0; bytes < 8192; bytes += 16)
            kept += evaluate_stack(&feedback, function, bytes) == KEEP_SITE;
        assert_int_equal(kept, 3 * 8);
    }
    finish(&feedback);
}

static unsigned cmp_records_kept(struct feedback *feedback, uint64_t least, uint64_t most)
{
    unsigned kept = 0;
    for (uint64_t bytes = least; bytes <= most; bytes++)
        kept += reasons_for(feedback, run_with(NOTHING, 1, 0, bytes)) == KEEP_RECORD;
    return kept;
}

static void test_the_sum_of_matched_bytes_earns_records_only_when_watched(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    assert_int_equal(cmp_records_kept(&feedback, 1, 100), 0);
    feedback_watch_sums(&feedback);
    assert_int_equal(cmp_records_kept(&feedback, 1, 100), 100);
    assert_int_equal(cmp_records_kept(&feedback, 1, 100), 0);
    assert_in_range(cmp_records_kept(&feedback, 10000, 20000), 80, 90);
    finish(&feedback);
}

static void test_objectives_not_in_use_keep_nothing(void **state)
{
    (void)state;
    struct feedback feedback = start(combination_of(OBJECTIVE_SPEED));
    feedback_watch_sums(&feedback);
    assert_int_equal(evaluate_site(&feedback, CELL(3, 2)), 0);
    assert_int_equal(evaluate_stack(&feedback, 1, 1 << 20), 0);
    assert_int_equal(cmp_records_kept(&feedback, 1, 100), 0);
    finish(&feedback);
}

static void test_a_timeout_earns_nothing_but_a_run_without_a_trace_may_set_a_record(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    struct run_result run = run_with(TRACE(CELL(1, 1)), 1, 5000, 0);
    run.outcome = OUTCOME_TIMEOUT;
    assert_int_equal(reasons_for(&feedback, run), 0);
    assert_true(feedback.records.value[OBJECTIVE_STACK] == 0);

    run.outcome = OUTCOME_OK;
    run.has_trace = false;
    assert_int_equal(reasons_for(&feedback, run), 0);
    assert_true(feedback.records.value[OBJECTIVE_STACK] == 5000);
    finish(&feedback);
}

static bool holds(const struct feedback *feedback, struct novelty novelty, struct run_result run)
{
    return feedback_still_holds(feedback, &novelty, &run);
}

static void test_a_novelty_holds_only_for_a_run_with_every_gain(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    reasons_for(&feedback, make_run(TRACE(CELL(1, 1)), TRACE(CELL(1, 4)), 0, 0));
    struct run_result find =
        make_run(TRACE(CELL(1, 1), CELL(2, 8)), TRACE(CELL(1, 4), CELL(6, 3)), 7, 4096);
    struct novelty novelty = feedback_evaluate(&feedback, &find);
    evaluate_site(&feedback, CELL(6, 7));

    struct trace edges = TRACE(CELL(2, 8));
    struct trace sites = TRACE(CELL(6, 3));
    assert_true(holds(&feedback, novelty, find));
    assert_true(holds(&feedback, novelty, make_run(edges, sites, 7, 9000)));
    assert_false(holds(&feedback, novelty, make_run(TRACE(CELL(2, 4)), sites, 7, 4096)));
    assert_false(holds(&feedback, novelty, make_run(edges, TRACE(CELL(6, 2)), 7, 4096)));
    assert_false(holds(&feedback, novelty, make_run(edges, NOTHING, 7, 4096)));
    assert_false(holds(&feedback, novelty, make_run(edges, sites, 8, 4096)));
    assert_false(holds(&feedback, novelty, make_run(edges, sites, 7, 4000)));
    finish(&feedback);
}

static void test_edges_that_vary_lower_stability_and_are_never_new_again(void **state)
{
    (void)state;
    struct feedback feedback = start(USUAL_OBJECTIVES);
    struct trace first = TRACE(CELL(1, 1), CELL(2, 1), CELL(3, 1));
    struct trace second = TRACE(CELL(1, 1), CELL(2, 2), CELL(4, 1));
    evaluate_edges(&feedback, first);
    assert_false(feedback_mark_unstable(&feedback, first, first));
    assert_int_equal(feedback.unstable_edges, 0);
    assert_true(feedback_mark_unstable(&feedback, first, second));
    assert_true(feedback_mark_unstable(&feedback, second, first));
    assert_int_equal(4 * feedback.unstable_edges, 3 * feedback.edges_found);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(2, 64), CELL(4, 8))), 0);
    finish(&feedback);
}

static void test_the_bitmap_is_inverted_and_folded_and_makes_its_edges_old_when_loaded(void **state)
{
    (void)state;
    static uint8_t bitmap[AFL_MAP_BYTES];
    struct trace edges = TRACE(CELL(7, 1), CELL(AFL_MAP_BYTES + 7, 4));
    struct feedback feedback = start(USUAL_OBJECTIVES);
    evaluate_edges(&feedback, edges);
    feedback_export_bitmap(&feedback, bitmap);
    finish(&feedback);
    for (size_t i = 0; i < AFL_MAP_BYTES; i++)
        assert_int_equal(bitmap[i], i == 7 ? 0xfa : 0xff);

    feedback = start(USUAL_OBJECTIVES);
    feedback_import_bitmap(&feedback, bitmap, AFL_MAP_BYTES + 100);
    assert_int_equal(evaluate_edges(&feedback, edges), 0);
    assert_int_equal(evaluate_edges(&feedback, TRACE(CELL(7, 2))), KEEP_BUCKET);
    finish(&feedback);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_edge_and_each_of_its_buckets_is_new_once),
        cmocka_unit_test(test_a_site_earns_only_until_it_has_matched_in_full),
        cmocka_unit_test(test_each_function_earns_eight_stack_records_per_doubling),
        cmocka_unit_test(test_the_sum_of_matched_bytes_earns_records_only_when_watched),
        cmocka_unit_test(test_objectives_not_in_use_keep_nothing),
        cmocka_unit_test(test_a_timeout_earns_nothing_but_a_run_without_a_trace_may_set_a_record),
        cmocka_unit_test(test_a_novelty_holds_only_for_a_run_with_every_gain),
        cmocka_unit_test(test_edges_that_vary_lower_stability_and_are_never_new_again),
        cmocka_unit_test(
            test_the_bitmap_is_inverted_and_folded_and_makes_its_edges_old_when_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
