#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "mutate/byte_map.h"

static void test_one_byte_that_matters_is_found_in_few_probes_and_gets_most_draws(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    for (unsigned round = 0; round < 100; round++) {
        size_t size = 1 + rng_below(&rng, 1u << 16);
        size_t hot = rng_below(&rng, size);
        struct byte_map map;
        byte_map_init(&map, size);
        unsigned probes = 0;
        for (struct weighed_stretch halves[2]; byte_map_halve(&map, halves); probes += 2) {
            for (size_t i = 0; i < 2; i++) {
                halves[i].weight = hot >= halves[i].at && hot < halves[i].at + halves[i].size;
                byte_map_add(&map, halves[i]);
            }
        }
        assert_in_range(probes, 0, 32);
        unsigned hits = 0;
        for (unsigned draw = 0; draw < 100; draw++) {
            size_t at = byte_map_draw(&map, size, &rng);
            assert_in_range(at, 0, size);
            hits += at == hot;
        }
        assert_in_range(hits, 55, 100);
    }
}

static void test_a_full_map_keeps_its_heaviest_stretches(void **state)
{
    (void)state;
    struct byte_map map = { 0 };
    for (size_t at = 0; at < 1000; at++)
        byte_map_add(&map, (struct weighed_stretch){ at, 1, at % 10 == 0 ? 1 : 0.1 });
    size_t heavy = 0;
    for (size_t i = 0; i < map.count; i++)
        heavy += map.stretches[i].weight == 1;
    assert_int_equal(heavy, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_byte_that_matters_is_found_in_few_probes_and_gets_most_draws),
        cmocka_unit_test(test_a_full_map_keeps_its_heaviest_stretches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
