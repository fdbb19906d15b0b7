#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/rng.h"
#include "feedback/fault_history.h"
#include "test/unit/corpus_fixture.h"

static void test_a_fault_is_new_if_it_hits_or_misses_an_edge_for_the_first_time(void **state)
{
    (void)state;
    enum { EDGES = 8, EVERY_EDGE = (1 << EDGES) - 1 };
    struct rng rng = rng_from_seed(1);
    for (unsigned trial = 0; trial < 200; trial++) {
        struct fault_history history = { 0 };
        unsigned ever_hit = 0;
        unsigned ever_missed = 0;
        for (unsigned fault = 0; fault < 12; fault++) {
            unsigned hit = (unsigned)rng_below(&rng, EVERY_EDGE + 1);
            unsigned missed = hit ^ EVERY_EDGE;
            uint32_t cells[EDGES];
            struct trace edges = { .cells = cells };
            for (unsigned edge = 0; edge < EDGES; edge++) {
                if (hit >> edge & 1)
                    cells[edges.count++] = CELL(edge * 37, 1u << rng_below(&rng, 8));
            }
            assert_int_equal(fault_history_is_new(&history, edges),
                             (hit & ~ever_hit) || (missed & ~ever_missed));
            fault_history_add(&history, edges);
            ever_hit |= hit;
            ever_missed |= missed;
        }
        fault_history_free(&history);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_fault_is_new_if_it_hits_or_misses_an_edge_for_the_first_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
