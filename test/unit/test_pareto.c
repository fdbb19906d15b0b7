#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/pareto.h"
#include "base/rng.h"

#define MOST_POINTS 70

struct cloud {
    struct objective_values points[MOST_POINTS];
    size_t count;
    combination chosen;
};

/* Few distinct values, so that ties and repeats are common. */
static void draw_cloud(struct cloud *cloud, struct rng *rng)
{
    cloud->count = rng_below(rng, MOST_POINTS + 1);
    cloud->chosen = 1 + (combination)rng_below(rng, rng_below(rng, 2) ? 7 : COMBINATION_LIMIT - 1);
    uint64_t distinct = 1 + rng_below(rng, 12);
    for (size_t i = 0; i < cloud->count; i++)
        for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
            cloud->points[i].value[objective] = (double)rng_below(rng, distinct) - 3;
}

static bool better_somewhere(const struct cloud *cloud, size_t a, size_t b)
{
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        if (combination_has(cloud->chosen, objective) &&
            cloud->points[a].value[objective] > cloud->points[b].value[objective])
            return true;
    return false;
}

static bool dominates(const struct cloud *cloud, size_t a, size_t b)
{
    return better_somewhere(cloud, a, b) && !better_somewhere(cloud, b, a);
}

/* A point's rank is the length of the longest chain of points that dominate it. */
static void rank_by_brute_force(const struct cloud *cloud, unsigned ranks[MOST_POINTS])
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t a = 0; a < cloud->count; a++)
            for (size_t b = 0; b < cloud->count; b++)
                if (ranks[b] <= ranks[a] && dominates(cloud, a, b)) {
                    ranks[b] = ranks[a] + 1;
                    changed = true;
                }
    }
}

static void test_sorting_agrees_with_brute_force(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    for (int trial = 0; trial < 500; trial++) {
        struct cloud cloud;
        draw_cloud(&cloud, &rng);
        unsigned ranks[MOST_POINTS] = { 0 };
        rank_by_brute_force(&cloud, ranks);

        struct pareto_place places[MOST_POINTS];
        pareto_sort(cloud.points, cloud.count, cloud.chosen, places);
        bool listed[MOST_POINTS] = { false };
        for (size_t i = 0; i < cloud.count; i++) {
            assert_false(listed[places[i].index]);
            listed[places[i].index] = true;
            assert_int_equal(places[i].rank, ranks[places[i].index]);
            if (i > 0 && places[i - 1].rank >= places[i].rank) {
                assert_int_equal(places[i - 1].rank, places[i].rank);
                assert_true(places[i - 1].crowding >= places[i].crowding);
            }
        }
    }
}

static bool belongs_to_front(const struct cloud *cloud, size_t point)
{
    for (size_t other = 0; other < cloud->count; other++)
        if (dominates(cloud, other, point) ||
            (other < point && !better_somewhere(cloud, point, other)))
            return false;
    return true;
}

static void test_front_agrees_with_brute_force(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(2);
    for (int trial = 0; trial < 2000; trial++) {
        struct cloud cloud;
        draw_cloud(&cloud, &rng);
        size_t front[MOST_POINTS] = { 0 };
        size_t count = pareto_front(cloud.points, cloud.count, cloud.chosen, front);
        size_t expected = 0;
        for (size_t point = 0; point < cloud.count; point++)
            if (belongs_to_front(&cloud, point))
                assert_int_equal(front[expected++], point);
        assert_int_equal(count, expected);
    }
}

static void test_crowding_is_the_scaled_gap_between_neighbours(void **state)
{
    (void)state;
    const struct objective_values points[] = {
        { { 0, 1000 } }, { { 1, 900 } }, { { 4, 500 } }, { { 10, 0 } }, { { 4, 500 } },
    };
    struct pareto_place places[COUNT_OF(points)];
    pareto_sort(points, COUNT_OF(points), 3, places);

    const size_t order[] = { 0, 3, 2, 1, 4 };
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_int_equal(places[i].index, order[i]);
    assert_true(isinf(places[0].crowding) && isinf(places[1].crowding));
    assert_float_equal(places[2].crowding, 1.8, 1e-6); /* (10 - 1) / 10 + (900 - 0) / 1000 */
    assert_float_equal(places[3].crowding, 0.9, 1e-6); /* (4 - 0) / 10 + (1000 - 500) / 1000 */
    assert_float_equal(places[4].crowding, 0, 1e-6);   /* a repeat */
}

static void test_a_front_may_hold_100000_points(void **state)
{
    (void)state;
    const size_t count = 100000;
    struct objective_values *points = memory_alloc(count, sizeof *points);
    size_t *front = memory_alloc(count, sizeof *front);
    struct rng rng = rng_from_seed(3);
    for (size_t i = 0; i < count; i++) {
        double y = (double)rng_below(&rng, count);
        points[i] = (struct objective_values){ { (double)i, y, -(double)i - y } };
    }
    assert_int_equal(pareto_front(points, count, 7, front), count);
    free(front);
    free(points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sorting_agrees_with_brute_force),
        cmocka_unit_test(test_front_agrees_with_brute_force),
        cmocka_unit_test(test_crowding_is_the_scaled_gap_between_neighbours),
        cmocka_unit_test(test_a_front_may_hold_100000_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
