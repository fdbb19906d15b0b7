#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/rng.h"
#include "tools/blockers/ranking.h"

/* Node 0 is reached, and each of the others is a line. Blocker n leads to node n + 1. */
static struct blockers blockers_of(size_t count, size_t node_count, const struct link *links,
                                   size_t link_count)
{
    struct blockers blockers = { .items = memory_alloc(count, sizeof(struct blocker)),
                                 .count = count,
                                 .visits = memory_alloc(node_count, sizeof(struct visits)) };
    struct graph *graph = &blockers.graph;
    *graph = (struct graph){ .nodes = memory_alloc(node_count, sizeof(struct node)),
                             .node_count = node_count,
                             .ways = memory_alloc(count, sizeof(struct way)) };
    for (size_t i = 1; i < node_count; i++)
        graph->nodes[i].kind = NODE_PLACE;
    for (uint32_t i = 0; i < count; i++) {
        graph->ways[i].to = i + 1;
        blockers.items[i].way = &graph->ways[i];
    }
    graph_connect(graph, links, link_count);
    blockers.reached = node_set_create(graph);
    blockers.scratch = node_set_create(graph);
    blockers.replay.progress = progress_start(true);
    blockers.visits[0].count = 1;
    return blockers;
}

static void release(struct blockers *blockers)
{
    node_set_free(&blockers->reached);
    node_set_free(&blockers->scratch);
    graph_free(&blockers->graph);
    free(blockers->items);
    free(blockers->visits);
    free(blockers->ranked);
}

static void test_each_line_counts_once_and_the_most_come_first(void **state)
{
    (void)state;
    enum { NODES = 40 };
    struct rng rng = rng_from_seed(1);
    for (unsigned round = 0; round < 200; round++) {
        struct link links[NODES];
        for (size_t i = 0; i < NODES; i++)
            links[i] = (struct link){ .from = 1 + (uint32_t)rng_below(&rng, NODES),
                                      .to = 1 + (uint32_t)rng_below(&rng, NODES) };
        struct blockers blockers = blockers_of(NODES, NODES + 1, links, NODES);
        assert_true(rank_blockers(&blockers, NODES, &(struct error){ 0 }));
        size_t total = 0;
        for (size_t i = 0; i < blockers.ranked_count; i++) {
            assert_true(i == 0 || blockers.ranked[i]->lines <= blockers.ranked[i - 1]->lines);
            total += blockers.ranked[i]->lines;
        }
        assert_int_equal(total, NODES);
        release(&blockers);
    }
}

static void test_the_largest_part_is_first_behind_any_number_of_ways_to_another(void **state)
{
    (void)state;
    enum { WAYS = 20000, SHARED = 20000, OWN = 30000, NODES = 1 + WAYS + SHARED + OWN };
    struct link *links = memory_alloc(NODES, sizeof *links);
    size_t count = 0;
    for (uint32_t node = 1; node < NODES - 1; node++) {
        uint32_t end = node < WAYS ? WAYS + 1 : node == WAYS ? WAYS + SHARED + 1 : node + 1;
        if (node != WAYS + SHARED)
            links[count++] = (struct link){ .from = node, .to = end };
    }
    struct blockers blockers = blockers_of(WAYS, NODES, links, count);
    assert_true(rank_blockers(&blockers, 1, &(struct error){ 0 }));
    assert_int_equal(blockers.ranked_count, 1);
    assert_ptr_equal(blockers.ranked[0], &blockers.items[WAYS - 1]);
    assert_int_equal(blockers.ranked[0]->lines, 1 + OWN);
    release(&blockers);
    free(links);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_line_counts_once_and_the_most_come_first),
        cmocka_unit_test(test_the_largest_part_is_first_behind_any_number_of_ways_to_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
