#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config.h"
#include "mobfuzz_nic.h"

struct problem {
    struct objective_values (*measure)(const uint8_t *bytes, size_t size);
    unsigned generations;
    unsigned stop_after; /* generations; 0 is never */
    size_t largest_generation;
    size_t most_bytes;

    struct rng rng;
    struct dictionary dictionary;
    struct nic_learning learning;
    struct nic *nic;
};

static bool evaluate(void *context, struct nic_individual *children, size_t count)
{
    struct problem *problem = context;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        assert_false(children[i].viable);
        children[i].viable = children[i].size > 0 && children[i].bytes[0] != '!';
        children[i].values = problem->measure(children[i].bytes, children[i].size);
        bytes += children[i].size;
    }
    if (count > problem->largest_generation)
        problem->largest_generation = count;
    if (bytes > problem->most_bytes)
        problem->most_bytes = bytes;
    return ++problem->generations != problem->stop_after;
}

/* Offers that many parents, each of size dots. Returns how many were taken. */
static size_t populate(struct problem *problem, combination chosen, size_t parents, size_t size,
                       size_t max_size)
{
    struct mutator mutator = { .rng = &problem->rng,
                               .dictionary = &problem->dictionary,
                               .max_size = max_size };
    problem->nic = nic_create(chosen, &mutator, &problem->learning);
    uint8_t *dots = memset(memory_alloc(size, 1), '.', size);
    size_t taken = 0;
    for (size_t i = 0; i < parents; i++) {
        struct nic_individual parent = {
            .bytes = dots, .size = size, .origin = 100 + i, .values = problem->measure(dots, size)
        };
        taken += nic_add_parent(problem->nic, &parent);
    }
    free(dots);
    return taken;
}

static size_t evolve(struct problem *problem, unsigned generations,
                     struct nic_individual front[NIC_FRONT_MAX])
{
    nic_evolve(problem->nic, generations, evaluate, problem);
    return nic_front(problem->nic, front);
}

static struct objective_values count_a_and_b(const uint8_t *bytes, size_t size)
{
    struct objective_values values = { 0 };
    for (size_t i = 0; i < size; i++) {
        values.value[0] += bytes[i] == 'a';
        values.value[1] += bytes[i] == 'b';
    }
    return values;
}

static struct objective_values shortness(const uint8_t *bytes, size_t size)
{
    (void)bytes;
    return (struct objective_values){ { 1 / (1 + (double)size) } };
}

static struct objective_values length(const uint8_t *bytes, size_t size)
{
    (void)bytes;
    return (struct objective_values){ { (double)size } };
}

static struct objective_values sum_of_first_64th(const uint8_t *bytes, size_t size)
{
    struct objective_values values = { 0 };
    for (size_t i = 0; size == 4096 && i < 64; i++)
        values.value[0] += bytes[i];
    return values;
}

static struct objective_values crashing_pays(const uint8_t *bytes, size_t size)
{
    return (struct objective_values){ { size > 0 && bytes[0] == '!' } };
}

/* In 16 bytes the front is every way to share them all between a and b. */
static void test_nic_converges_on_a_known_front_and_spreads_along_it(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        struct problem problem = { .measure = count_a_and_b, .rng = rng_from_seed(seed) };
        populate(&problem, 3, 128, 16, 16);
        struct nic_individual front[NIC_FRONT_MAX];
        assert_int_equal(evolve(&problem, 3 * NIC_GENERATIONS, front), NIC_FRONT_MAX);

        unsigned a_counts = 0;
        for (size_t i = 0; i < NIC_FRONT_MAX; i++) {
            struct objective_values values = count_a_and_b(front[i].bytes, front[i].size);
            assert_int_equal(values.value[0] + values.value[1], 16);
            assert_in_range(front[i].origin, 100, 227);
            a_counts |= 1u << (unsigned)values.value[0];
        }
        assert_int_equal(__builtin_popcount(a_counts), NIC_FRONT_MAX);
        assert_true((a_counts & 1u) && (a_counts & 1u << 16));
        nic_destroy(problem.nic);
    }
}

static void test_speed_alone_gives_one_input_of_half_the_size(void **state)
{
    (void)state;
    struct problem problem = { .measure = shortness };
    populate(&problem, 1, 20, 100, 1000);
    struct nic_individual front[NIC_FRONT_MAX] = { 0 };
    assert_int_equal(evolve(&problem, NIC_GENERATIONS, front), 1);
    assert_int_equal(front[0].size, 50);
    nic_destroy(problem.nic);
}

static void test_front_leaves_out_first_parents_and_failed_runs(void **state)
{
    (void)state;
    struct problem problem = { .measure = crashing_pays };
    populate(&problem, 1, 200, 2, 2);
    struct nic_individual front[NIC_FRONT_MAX];
    assert_int_equal(evolve(&problem, NIC_GENERATIONS, front), 0);
    assert_int_equal(problem.generations, NIC_GENERATIONS);
    assert_int_equal(problem.largest_generation, 200);
    nic_destroy(problem.nic);
}

static void test_nic_stops_when_told_and_keeps_what_it_has(void **state)
{
    (void)state;
    struct problem problem = { .measure = length, .stop_after = 3 };
    populate(&problem, 1, 1, 0, 1000);
    struct nic_individual front[NIC_FRONT_MAX];
    assert_int_equal(evolve(&problem, NIC_GENERATIONS, front), 1);
    assert_int_equal(problem.generations, 3);
    assert_int_equal(problem.largest_generation, NIC_POPULATION_MIN);
    nic_destroy(problem.nic);
}

static void test_no_parents_means_no_runs(void **state)
{
    (void)state;
    struct problem problem = { .measure = length };
    populate(&problem, 1, 0, 1, 10);
    struct nic_individual front[NIC_FRONT_MAX];
    assert_int_equal(evolve(&problem, NIC_GENERATIONS, front), 0);
    assert_int_equal(problem.generations, 0);
    nic_destroy(problem.nic);
}

static void test_population_is_bounded_in_number_and_in_bytes(void **state)
{
    (void)state;
    struct problem problem = { .measure = length };
    assert_int_equal(populate(&problem, 1, 1000, 10, 10), NIC_POPULATION_MAX);
    nic_destroy(problem.nic);

    assert_int_equal(populate(&problem, 1, 1000, 32768, INPUT_MAX_BYTES), 128);
    struct nic_individual front[NIC_FRONT_MAX];
    assert_int_equal(evolve(&problem, 20, front), 1);
    assert_in_range(problem.most_bytes, 1, NIC_POPULATION_MAX_BYTES + 2 * INPUT_MAX_BYTES);
    nic_destroy(problem.nic);
}

static void test_parents_are_a_distinct_tenth_of_the_queue_within_bounds(void **state)
{
    (void)state;
    const size_t cases[][2] = { { 0, 0 },   { 1, 1 },      { 16, 16 },
                                { 50, 16 }, { 1000, 100 }, { 100000, NIC_POPULATION_MAX } };
    struct rng rng = rng_from_seed(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t picked[NIC_POPULATION_MAX];
        size_t count = nic_pick_parents(cases[i][0], &rng, picked);
        assert_int_equal(count, cases[i][1]);
        for (size_t one = 0; one < count; one++) {
            assert_true(picked[one] < cases[i][0]);
            for (size_t other = 0; other < one; other++)
                assert_int_not_equal(picked[one], picked[other]);
        }
    }
}

static uint32_t count_of(const struct nic_counts *counts, const char *name)
{
    for (size_t row = 0; row < MUTATION_COUNT; row++)
        if (strcmp(mutations[row].name, name) == 0)
            return counts->operators[row];
    fail();
    return 0;
}

static void test_nic_learns_the_operators_that_pay_for_its_combination_only(void **state)
{
    (void)state;
    struct problem problem = { .measure = length };
    populate(&problem, 5, 64, 10, 4096);
    nic_evolve(problem.nic, 10, evaluate, &problem);
    const struct nic_counts *counts = &problem.learning.by_combination[5];
    assert_true(count_of(counts, "clone-block") > 2 * count_of(counts, "delete-block"));
    assert_int_equal(count_of(&problem.learning.by_combination[1], "clone-block"), 0);
    nic_destroy(problem.nic);
}

static void test_nic_learns_the_positions_that_pay(void **state)
{
    (void)state;
    struct problem problem = { .measure = sum_of_first_64th };
    populate(&problem, 1, 64, 4096, 4096);
    nic_evolve(problem.nic, NIC_GENERATIONS, evaluate, &problem);
    const struct nic_counts *counts = &problem.learning.by_combination[1];
    for (size_t part = 1; part < NIC_POSITION_PARTS; part++)
        assert_true(counts->positions[0] > 3 * counts->positions[part]);

    assert_true(nic_learning_is_valid(&problem.learning));
    problem.learning.by_combination[200].operators[3] = UINT32_MAX;
    assert_false(nic_learning_is_valid(&problem.learning));
    nic_destroy(problem.nic);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nic_converges_on_a_known_front_and_spreads_along_it),
        cmocka_unit_test(test_speed_alone_gives_one_input_of_half_the_size),
        cmocka_unit_test(test_front_leaves_out_first_parents_and_failed_runs),
        cmocka_unit_test(test_nic_stops_when_told_and_keeps_what_it_has),
        cmocka_unit_test(test_no_parents_means_no_runs),
        cmocka_unit_test(test_population_is_bounded_in_number_and_in_bytes),
        cmocka_unit_test(test_parents_are_a_distinct_tenth_of_the_queue_within_bounds),
        cmocka_unit_test(test_nic_learns_the_operators_that_pay_for_its_combination_only),
        cmocka_unit_test(test_nic_learns_the_positions_that_pay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
