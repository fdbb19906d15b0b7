#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/rng.h"
#include "feedback/objectives.h"
#include "test/unit/corpus_fixture.h"

enum { EDGES = 40, ENTRIES = 60 };

/* A queue, and beside it every entry's edges as bits. */
struct model {
    struct queue queue;
    uint64_t edges[ENTRIES];
};

static void measure(struct model *model, struct entry *entry, uint64_t cost, struct rng *rng)
{
    uint32_t cells[EDGES];
    struct trace trace = { .cells = cells };
    /* Cubes give packed distances of one, two and three bytes. */
    for (uint32_t edge = 0; edge < EDGES; edge++) {
        if (model->edges[entry->id] >> edge & 1)
            cells[trace.count++] = CELL(edge * edge * edge, 1);
    }
    struct run_result run =
        run_with(trace, 1 + rng_below(rng, 50), rng_below(rng, 50), rng_below(rng, 50));
    queue_measure(&model->queue, entry, &run, cost);
}

static uint64_t random_edges(struct rng *rng)
{
    uint64_t edges = 0;
    for (unsigned i = 0; i < 6; i++)
        edges |= UINT64_C(1) << rng_below(rng, EDGES);
    return edges;
}

static void add_random_entry(struct model *model, struct rng *rng)
{
    struct entry *entry = add_fileless(&model->queue, 1 + rng_below(rng, 6));
    model->edges[entry->id] = random_edges(rng);
    measure(model, entry, 1 + rng_below(rng, 6), rng);
}

static uint64_t price(const struct entry *entry)
{
    return entry->cost * entry->size;
}

/* The entry's place, or ENTRIES if none hits the edge. */
static size_t cheapest_to_hit(const struct model *model, unsigned edge)
{
    struct entry *const *entries = model->queue.entries;
    size_t best = ENTRIES;
    for (size_t i = 0; i < model->queue.count; i++) {
        if ((model->edges[i] >> edge & 1) &&
            (best == ENTRIES || price(entries[i]) <= price(entries[best])))
            best = i;
    }
    return best;
}

static void test_the_cover_is_what_a_brute_force_search_gives(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct model model;
        queue_init(&model.queue, NULL);
        while (model.queue.count < ENTRIES) {
            add_random_entry(&model, &rng);
            favoured_cull(&model.queue.favoured);

            bool top[ENTRIES] = { false };
            bool expected[ENTRIES] = { false };
            uint64_t covered = 0;
            for (unsigned edge = 0; edge < EDGES; edge++) {
                size_t best = cheapest_to_hit(&model, edge);
                if (best == ENTRIES)
                    continue;
                top[best] = true;
                if (!(covered >> edge & 1)) {
                    expected[best] = true;
                    covered |= model.edges[best];
                }
            }
            for (size_t i = 0; i < model.queue.count; i++) {
                assert_int_equal(model.queue.entries[i]->favoured, expected[i]);
                assert_int_equal(model.queue.entries[i]->packed_edges != NULL, top[i]);
            }
        }
        queue_free(&model.queue);
    }
}

static void test_the_favoured_entries_cover_every_edge_even_between_walks(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    struct model model;
    queue_init(&model.queue, NULL);
    while (model.queue.count < ENTRIES) {
        add_random_entry(&model, &rng);
        uint64_t all = 0;
        uint64_t covered = 0;
        for (size_t i = 0; i < model.queue.count; i++) {
            all |= model.edges[i];
            covered |= model.queue.entries[i]->favoured ? model.edges[i] : 0;
        }
        assert_int_equal(covered, all);
        if (rng_chance(&rng, 10))
            favoured_cull(&model.queue.favoured);
    }
    queue_free(&model.queue);
}

static void assert_counts_are_true(const struct queue *queue)
{
    struct queue counted = { 0 };
    for (size_t i = 0; i < queue->count; i++) {
        const struct entry *entry = queue->entries[i];
        bool holds_chosen = favoured_records_of(&queue->favoured, entry) & queue->favoured.chosen;
        assert_int_equal(entry->favoured, entry->in_cover || holds_chosen);
        assert_false(entry->favoured && entry->disabled);
        counted.favoured.count += entry->favoured;
        counted.favoured.pending += entry->favoured && !entry->fuzzed;
        counted.pending += !entry->fuzzed && !entry->disabled;
        counted.usable += !entry->disabled;
        counted.total_cost += entry->disabled ? 0 : entry->cost;
    }
    assert_int_equal(queue->favoured.count, counted.favoured.count);
    assert_int_equal(queue->favoured.pending, counted.favoured.pending);
    assert_int_equal(queue->pending, counted.pending);
    assert_int_equal(queue->usable, counted.usable);
    assert_int_equal(queue->total_cost, counted.total_cost);
}

static void assert_holders_are_best(const struct queue *queue)
{
    for (unsigned objective = 0; objective < USUAL_OBJECTIVE_COUNT; objective++) {
        const struct entry *kept = queue->favoured.best[objective];
        double best = 0;
        for (size_t i = 0; i < queue->count; i++) {
            const struct entry *entry = queue->entries[i];
            if (!entry->disabled && entry->values.value[objective] > best)
                best = entry->values.value[objective];
        }
        assert_true((kept ? kept->values.value[objective] : 0) == best);
    }
}

static void change_something(struct model *model, struct rng *rng)
{
    struct queue *queue = &model->queue;
    struct entry *entry = queue->entries[rng_below(rng, queue->count)];
    switch (rng_below(rng, 8)) {
    case 0:
        queue_disable(queue, entry);
        break;
    case 1:
        queue_mark_fuzzed(queue, entry);
        break;
    case 2:
        favoured_choose(&queue->favoured, (combination)rng_below(rng, USUAL_OBJECTIVES + 1));
        break;
    case 3:
        favoured_cull(&queue->favoured);
        break;
    case 4:
        if (rng_chance(rng, 50))
            model->edges[entry->id] = random_edges(rng);
        measure(model, entry, 1 + rng_below(rng, 6), rng);
        break;
    default:
        add_random_entry(model, rng);
    }
}

static void test_counts_and_record_holders_stay_true_whatever_happens_to_the_entries(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct model model;
        queue_init(&model.queue, NULL);
        add_random_entry(&model, &rng);
        while (model.queue.count < ENTRIES) {
            change_something(&model, &rng);
            assert_counts_are_true(&model.queue);
            assert_holders_are_best(&model.queue);
        }
        queue_free(&model.queue);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_cover_is_what_a_brute_force_search_gives),
        cmocka_unit_test(test_the_favoured_entries_cover_every_edge_even_between_walks),
        cmocka_unit_test(test_counts_and_record_holders_stay_true_whatever_happens_to_the_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
