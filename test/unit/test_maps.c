#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/rng.h"
#include "protocol/maps.h"

#define MAP_BYTES 16384u

struct fixture {
    alignas(MAP_BLOCK_BYTES) uint8_t edges[MAP_BYTES];
    uint8_t sites[MAP_BYTES];
    uint8_t headroom[MAP_BYTES];
    uint32_t cells[2 * MAP_BYTES + MAP_BLOCK_BYTES];
    struct gauges gauges;
    struct seen seen;
};
static struct fixture fixture;

static struct record collect(uint32_t size, bool use_avx2, bool wants_trace, uint32_t room)
{
    struct maps maps = { fixture.edges, fixture.sites, &fixture.gauges,  size,
                         size,          use_avx2,      fixture.headroom, size,
                         NULL };
    struct record record = { .has_trace = wants_trace };
    maps_collect(&maps, &fixture.seen, &record, fixture.cells, room);
    return record;
}

static uint8_t expected_bucket(unsigned hits)
{
    static const unsigned lowest[] = { 1, 2, 3, 4, 8, 16, 32, 128 };
    uint8_t bucket = 0;
    for (unsigned i = 0; i < COUNT_OF(lowest); i++)
        bucket = hits >= lowest[i] ? (uint8_t)(1u << i) : bucket;
    return bucket;
}

static void test_a_hit_count_is_new_until_its_own_bucket_is_seen(void **state)
{
    (void)state;
    for (int use_avx2 = 0; use_avx2 <= cpu_has_avx2(); use_avx2++) {
        for (unsigned hits = 1; hits <= UINT8_MAX; hits++) {
            fixture.edges[hits] = (uint8_t)hits;
            fixture.seen.edges[hits] = (uint8_t)~expected_bucket(hits);
            assert_true(collect(256, use_avx2, false, MAP_BYTES).has_trace);
            assert_int_equal(fixture.cells[0], hits << 8 | expected_bucket(hits));

            fixture.edges[hits] = (uint8_t)hits;
            fixture.seen.edges[hits] = expected_bucket(hits);
            assert_false(collect(256, use_avx2, false, MAP_BYTES).has_trace);
        }
    }
}

static void test_a_trace_lists_every_counter_and_leaves_the_maps_clear(void **state)
{
    (void)state;
    static const uint8_t zeroes[MAP_BYTES];
    struct rng rng = rng_from_seed(1);
    for (unsigned trial = 0; trial < 200; trial++) {
        uint32_t size = 1 + (uint32_t)rng_below(&rng, MAP_BYTES);
        for (uint64_t left = rng_below(&rng, 300); left > 0; left--) {
            fixture.edges[rng_below(&rng, size)] = (uint8_t)rng_next(&rng);
            fixture.sites[rng_below(&rng, size)] = (uint8_t)rng_next(&rng);
        }
        uint32_t expected[600];
        uint32_t count = 0;
        uint32_t matched = 0;
        for (uint32_t i = 0; i < size; i++)
            if (fixture.edges[i])
                expected[count++] = i << 8 | expected_bucket(fixture.edges[i]);
        uint32_t edge_cells = count;
        for (uint32_t i = 0; i < size; i++) {
            matched += fixture.sites[i] & SITE_BYTES_MASK;
            if (fixture.sites[i])
                expected[count++] = i << 8 | fixture.sites[i];
        }

        bool use_avx2 = trial % 2 && cpu_has_avx2();
        struct record record = collect(size, use_avx2, true, COUNT_OF(fixture.cells));
        assert_int_equal(record.edge_cells, edge_cells);
        assert_int_equal(record.site_cells, count - edge_cells);
        assert_int_equal(record.counters[COUNTER_CMP_BYTES], matched);
        assert_memory_equal(fixture.cells, expected, count * sizeof *expected);
        assert_memory_equal(fixture.edges, zeroes, MAP_BYTES);
        assert_memory_equal(fixture.sites, zeroes, MAP_BYTES);
    }
}

static void test_sites_and_stack_are_new_only_when_watched_and_better(void **state)
{
    (void)state;
    for (unsigned variant = 0; variant < 8; variant++) {
        bool is_watched = variant & 1;
        bool is_better = variant & 2;
        bool use_avx2 = (variant & 4) && cpu_has_avx2();
        fixture.seen.watch_sites = fixture.seen.watch_stack = is_watched;

        fixture.seen.sites[100] = 3;
        fixture.sites[100] = 3 + is_better;
        assert_int_equal(collect(256, use_avx2, false, MAP_BYTES).has_trace,
                         is_watched && is_better);

        fixture.seen.stack_steps[stack_slot(7)] = stack_step(4096);
        fixture.gauges.deepest_function = 7;
        fixture.gauges.stack_bytes = is_better ? 4096 + 512 : 4096 + 511;
        assert_int_equal(collect(256, use_avx2, false, MAP_BYTES).has_trace,
                         is_watched && is_better);
    }
}

static void test_a_nearer_approach_sends_its_scores_and_none_stay_behind(void **state)
{
    (void)state;
    memset(&fixture.seen, 0, sizeof fixture.seen);
    fixture.seen.headroom[100] = 7;
    for (uint8_t score = 7; score <= 8; score++) {
        fixture.headroom[100] = score;
        fixture.gauges.has_headroom = fixture.gauges.object_count = 1;
        struct record record = collect(256, cpu_has_avx2(), false, MAP_BYTES);
        assert_int_equal(record.counters[COUNTER_HEADROOM_SCORE], score);
        assert_int_equal(record.headroom_cells, score == 8);
        assert_int_equal(fixture.headroom[100] + fixture.gauges.object_count, 0);
    }
    assert_int_equal(fixture.cells[0], 100 << 8 | 8);
}

static void test_every_counter_is_new_from_its_bar_on(void **state)
{
    (void)state;
    enum { VALUE = 3 };
    memset(&fixture.seen, 0, sizeof fixture.seen);
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        for (uint64_t bar = VALUE; bar <= VALUE + 1; bar++) {
            fixture.sites[100] = fixture.headroom[100] = fixture.seen.headroom[100] = VALUE;
            fixture.gauges.has_headroom = true;
            fixture.gauges.work = fixture.gauges.stack_bytes = fixture.gauges.heap_bytes = VALUE;
            for (size_t i = 0; i < COUNT_OF(fixture.gauges.own); i++)
                fixture.gauges.own[i] = VALUE;
            fixture.seen.thresholds[counter] = bar;
            assert_int_equal(collect(256, cpu_has_avx2(), false, MAP_BYTES).has_trace,
                             bar == VALUE);
        }
        fixture.seen.thresholds[counter] = 0;
    }
}

static void test_a_trace_never_passes_its_room(void **state)
{
    (void)state;
    for (uint32_t room = 0; room < 300; room += 7) {
        memset(fixture.edges, 1, 256);
        memset(fixture.sites, 1, 256);
        fixture.cells[room] = 0;
        struct record record = collect(256, cpu_has_avx2(), true, room);
        assert_true(record.edge_cells + record.site_cells <= room);
        assert_int_equal(fixture.cells[room], 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_hit_count_is_new_until_its_own_bucket_is_seen),
        cmocka_unit_test(test_a_trace_lists_every_counter_and_leaves_the_maps_clear),
        cmocka_unit_test(test_sites_and_stack_are_new_only_when_watched_and_better),
        cmocka_unit_test(test_a_nearer_approach_sends_its_scores_and_none_stay_behind),
        cmocka_unit_test(test_every_counter_is_new_from_its_bar_on),
        cmocka_unit_test(test_a_trace_never_passes_its_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
