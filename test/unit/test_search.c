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
#include "search/yield.h"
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

static struct novelty deeper_in(uint32_t slot, unsigned other_reasons)
{
    return (struct novelty){ .reasons = KEEP_SITE | other_reasons,
                             .sites = combination_of(OBJECTIVE_STACK),
                             .followed_site = 1 + slot * OBJECTIVE_MAX + OBJECTIVE_STACK };
}

#define MANY_SITES 256 /* as many as are followed */

static void add_shallow_functions(struct queue *queue, unsigned count)
{
    while (count-- > 0)
        add_kept(queue, deeper_in((uint32_t)queue->count, 0), 1, 1000);
}

static void test_choosing_by_priority_still_reaches_every_entry(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    fill(&queue, 50);
    unsigned to_the_favourite = 0;
    for (int i = 0; i < 3000; i++)
        to_the_favourite += visit(search) == 0;
    assert_in_range(to_the_favourite, 2700, 2850);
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

#define RUN_NS 1000

static void run_stage(struct search *search, const struct terms *terms, unsigned finds,
                      struct budget spent)
{
    while (finds-- > 0)
        search_on_find(search, &(struct novelty){ .reasons = KEEP_EDGE });
    search_on_stage(search, terms, spent);
}

/* One visit, whose runs take the usual time. Returns them. */
static uint64_t spend(struct search *search, unsigned finds)
{
    const struct terms havoc = { .length = LENGTH_ENERGY };
    uint64_t runs = search_budget(search, &havoc, 0).runs;
    search->typical_run_ns = RUN_NS;
    const struct budget spent = { runs, RUN_NS * runs };
    run_stage(search, &havoc, finds, spent);
    search_on_visit(search, spent);
    return runs;
}

/* The visits that the entry gets of so many, where none finds anything. */
static unsigned visits_to(struct search *search, const struct entry *entry, unsigned count)
{
    unsigned visits = 0;
    for (; count > 0; count--) {
        visits += search_next(search, 0) == entry;
        spend(search, 0);
    }
    return visits;
}

/* Entries with new edges and entries with a new hit count keep coming, and only one kind pays.
 * Returns its percentage of the runs in the second half. */
static uint64_t share_of_paying_kind(struct search *search, bool edges_pay)
{
    uint64_t runs[2] = { 0 };
    for (unsigned i = 0; i < 1200; i++) {
        struct queue *queue = search->queue;
        if (i % 2 == 0)
            add_kept(queue, (struct novelty){ .reasons = KEEP_EDGE, .new_edges = 1 },
                     (uint32_t)queue->count, 0);
        else
            add_kept(queue, (struct novelty){ .reasons = KEEP_BUCKET }, 0, 0);
        const struct entry *entry = search_next(search, 0);
        bool pays = (entry->novelty.reasons == KEEP_EDGE) == edges_pay && entry->fuzz_runs < 1000;
        bool is_of_kind = (entry->novelty.reasons == KEEP_EDGE) == edges_pay;
        runs[is_of_kind] += spend(search, pays && rng_chance(&rng, 50)) * (i >= 600);
    }
    return 100 * runs[true] / (runs[false] + runs[true]);
}

static void test_the_runs_go_to_whichever_kind_of_entry_pays_and_follow_a_change(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    assert_in_range(share_of_paying_kind(search, false), 75, 100);
    share_of_paying_kind(search, true);
    assert_in_range(share_of_paying_kind(search, true), 75, 100);
    finish(search);
}

static void test_a_record_that_has_doubled_gets_most_visits_until_it_is_beaten(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    for (uint32_t edge = 0; edge < 20; edge++)
        add_kept(&queue, (struct novelty){ .new_edges = 1 }, edge, 100);
    struct novelty leap = deeper_in(0, 0);
    leap.doublings = 1;
    struct entry *holder = add_kept(&queue, leap, 0, 200);
    holder->parent = queue.entries[0];
    search_begin_round(search, 0);
    assert_in_range(visits_to(search, holder, 10), 7, 10);

    add_kept(&queue, deeper_in(0, 0), 0, 201)->parent = holder;
    assert_in_range(visits_to(search, holder, 100), 0, 1);
    finish(search);
}

static void test_where_nothing_pays_the_favourites_get_equal_time(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    for (uint32_t edge = 0; edge < 10; edge++)
        add_kept(&queue, (struct novelty){ .new_edges = 1 }, edge, 0);
    visits_to(search, NULL, 1000);
    for (size_t i = 0; i < queue.count; i++)
        assert_in_range(100 * queue.entries[i]->fuzz_runs / queue.entries[0]->fuzz_runs, 85, 115);
    finish(search);
}

static void test_a_first_visit_is_short_and_later_ones_grow_to_a_limit(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    add_kept(&queue, (struct novelty){ 0 }, 1, 0);
    uint64_t runs = 0;
    for (unsigned i = 0; i < 30; i++) {
        search_next(search, 0);
        runs = spend(search, 0);
        assert_true(i > 0 || runs == FIRST_VISIT_RUNS);
    }
    assert_int_equal(runs, VISIT_MAX_RUNS);
    finish(search);
}

static void test_an_objectives_entries_are_offered_only_while_it_is_chosen(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    add_kept(&queue, (struct novelty){ .new_edges = 1 }, 1, 0);
    add_shallow_functions(&queue, 20);
    struct entry *deep = add_kept(&queue, deeper_in(0, 0), 1, 2000);
    add_kept(&queue, deeper_in(1, 0), 1, 9000);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_CMP));
    for (unsigned i = 0; i < 50; i++)
        assert_int_equal(
            priority_choose(search->priority, &queue, search->typical_run_ns, &rng).entry->id, 0);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    assert_true(visits_to(search, deep, 100) > 0);
    finish(search);
}

static void test_a_rising_site_is_followed_however_far_from_the_record(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    favoured_choose(&queue.favoured, combination_of(OBJECTIVE_STACK));
    add_kept(&queue, deeper_in(0, 0), 1, 1000000);

    /* New code makes a function deeper too, but that leads no further. */
    add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 1000);
    struct entry *grown = add_kept(&queue, deeper_in(1, KEEP_EDGE), 1, 2000);
    add_kept(&queue, deeper_in(2, KEEP_EDGE), 1, 1000);
    struct entry *rising = add_kept(&queue, deeper_in(2, 0), 1, 2000);
    add_shallow_functions(&queue, 3 * MANY_SITES);

    unsigned to_rising = 0;
    for (unsigned i = 0; i < 400; i++) {
        struct choice choice =
            priority_choose(search->priority, &queue, search->typical_run_ns, &rng);
        assert_ptr_not_equal(choice.entry, grown);
        to_rising += choice.entry == rising;
        priority_learn(search->priority, choice, 100, 0);
    }
    assert_true(to_rising > 0);
    finish(search);
}

static void test_a_slow_entry_waits_unless_it_has_brought_new_edges(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    struct entry *quick = add_kept(&queue, (struct novelty){ .reasons = KEEP_BUCKET }, 1, 0);
    struct entry *slow = add_kept(&queue, (struct novelty){ .reasons = KEEP_BUCKET }, 1, 0);
    favoured_choose(&queue.favoured, 0);
    search->typical_run_ns = (double)quick->cost;
    slow->cost = 20 * quick->cost;
    assert_true(yield_next(slow, 1, yield_slowness(slow, search->typical_run_ns)) <
                yield_next(quick, 1, yield_slowness(quick, search->typical_run_ns)) / 4);
    assert_true(search_finds_slow(search, slow) && !search_finds_slow(search, quick));

    slow->novelty.reasons |= KEEP_EDGE;
    assert_false(search_finds_slow(search, slow));
    slow->novelty.reasons = KEEP_BUCKET;
    slow->fuzz_runs = 20 * FIRST_VISIT_RUNS;
    assert_false(search_finds_slow(search, slow));
    finish(search);
}

/* NIC's percentage of the time on a plateau, where it finds so much in each start. */
static double share_of_nic(enum policy policy, unsigned finds)
{
    struct queue queue;
    struct search *search = start(&queue, policy);
    add_kept(&queue, (struct novelty){ 0 }, 1, 0);
    search_begin_round(search, 0);
    uint64_t now_ns = 0;
    uint64_t nic_ns = 0;
    const struct terms nic = { .feature = FEATURE_NIC,
                               .earned = { NIC_MIN_TIME_PERCENT, NIC_TIME_PERCENT,
                                           NIC_MAX_TIME_PERCENT } };
    for (unsigned i = 0; i < 3000; i++) {
        if (search_starts_nic(search, now_ns)) {
            run_stage(search, &nic, finds, (struct budget){ 10000, 10000 * RUN_NS });
            search_end_nic(search);
            nic_ns += 10000 * RUN_NS;
            now_ns += 10000 * RUN_NS;
        }
        search_next(search, 0);
        now_ns += RUN_NS * spend(search, i % 8 == 0);
    }
    finish(search);
    return 100.0 * (double)nic_ns / (double)now_ns;
}

static void test_on_a_plateau_nic_gets_a_share_that_follows_its_yield(void **state)
{
    (void)state;
    assert_in_range(10 * share_of_nic(POLICY_ADAPTIVE, 0), 25, 35);
    assert_in_range(share_of_nic(POLICY_ADAPTIVE, 5), 20, NIC_MAX_TIME_PERCENT);
    assert_true(share_of_nic(POLICY_PAPER, 5) == 0);
}

/* The percentage of the time that a stage gets if it finds so much in a turn, which is as long as
 * a visit. Havoc finds four in each. */
static double share_of_stage(unsigned finds)
{
    const struct terms terms = { .feature = FEATURE_INPUT_TO_STATE, .earned = { 5, 20, 40 } };
    const struct budget turn = { 1000, 1000 * RUN_NS };
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    add_kept(&queue, (struct novelty){ 0 }, 1, 0);
    search_begin_round(search, 0);
    unsigned turns = 0;
    unsigned visits = 0;
    for (; visits < 3000; visits++) {
        search_next(search, 0);
        if (search_allows(search, &terms, 0, (visits + turns) * turn.ns)) {
            run_stage(search, &terms, finds, turn);
            turns++;
        }
        const struct terms havoc = { .length = LENGTH_ENERGY };
        search_budget(search, &havoc, 0);
        run_stage(search, &havoc, 4, turn);
        search_on_visit(search, turn);
    }
    finish(search);
    return 100.0 * turns / (visits + turns);
}

static void test_a_stage_earns_its_share_by_its_yield_over_havocs(void **state)
{
    (void)state;
    assert_float_equal(share_of_stage(0), 5, 0.5);
    assert_float_equal(share_of_stage(3), 20 * 0.75 * 0.75, 1);
    assert_float_equal(share_of_stage(4), 20, 1);
    assert_float_equal(share_of_stage(40), 40, 1);
}

static void test_work_goes_to_the_entries_nearest_to_each_aim(void **state)
{
    (void)state;
    struct queue queue;
    struct search *search = start(&queue, POLICY_ADAPTIVE);
    fill(&queue, 50);
    for (size_t i = 0; i < queue.count; i++) {
        queue_set_novelty(queue.entries[i], (struct novelty){ .reasons = KEEP_EDGE });
        favoured_set_nearness(
            &queue.favoured, queue.entries[i],
            (struct aim_nearness){ { i == 20 ? AIM_REACHED : 9, 5 + (i == 30) } });
    }
    unsigned visits[50] = { 0 };
    for (unsigned i = 0; i < 400; i++)
        visits[priority_choose(search->priority, &queue, search->typical_run_ns, &rng).entry->id]++;
    assert_in_range(visits[20], 140, 160);
    assert_in_range(visits[30], 140, 160);

    assert_ptr_equal(search_next_unsolved(search), queue.entries[30]);
    assert_ptr_equal(search_next_unsolved(search), queue.entries[20]);
    assert_null(search_next_unsolved(search));
    finish(search);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_short_queue_is_visited_in_order_without_its_disabled_entries),
        cmocka_unit_test(test_entries_that_are_not_favoured_are_skipped_at_afls_rates),
        cmocka_unit_test(test_the_cover_is_redone_only_once_the_runs_have_paid_for_it),
        cmocka_unit_test(test_choosing_by_priority_still_reaches_every_entry),
        cmocka_unit_test(test_best_entries_are_favoured_unless_that_is_switched_off),
        cmocka_unit_test(test_a_stage_needs_its_switch_and_waits_while_it_is_over_its_share),
        cmocka_unit_test(test_after_an_overflow_deep_entries_get_only_their_share),
        cmocka_unit_test(test_the_runs_go_to_whichever_kind_of_entry_pays_and_follow_a_change),
        cmocka_unit_test(test_a_record_that_has_doubled_gets_most_visits_until_it_is_beaten),
        cmocka_unit_test(test_where_nothing_pays_the_favourites_get_equal_time),
        cmocka_unit_test(test_a_first_visit_is_short_and_later_ones_grow_to_a_limit),
        cmocka_unit_test(test_an_objectives_entries_are_offered_only_while_it_is_chosen),
        cmocka_unit_test(test_a_slow_entry_waits_unless_it_has_brought_new_edges),
        cmocka_unit_test(test_a_rising_site_is_followed_however_far_from_the_record),
        cmocka_unit_test(test_on_a_plateau_nic_gets_a_share_that_follows_its_yield),
        cmocka_unit_test(test_a_stage_earns_its_share_by_its_yield_over_havocs),
        cmocka_unit_test(test_work_goes_to_the_entries_nearest_to_each_aim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
