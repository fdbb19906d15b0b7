#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/rng.h"
#include "tools/reduce/cover.h"

#define EDGES  24
#define INPUTS 40

/* Per input and edge, the bit of a bucket, or 0. */
struct corpus {
    uint8_t maps[INPUTS][EDGES];
    bool keep[INPUTS];
};

static size_t choose(struct corpus *corpus)
{
    struct cover cover = { 0 };
    for (size_t input = 0; input < INPUTS; input++) {
        uint32_t cells[EDGES];
        uint32_t count = 0;
        for (uint32_t edge = 0; edge < EDGES; edge++)
            if (corpus->maps[input][edge])
                cells[count++] = edge * 1000 << 8 | corpus->maps[input][edge];
        cover_offer(&cover, input, (struct trace){ cells, count });
    }
    cover_choose(&cover, corpus->keep);
    size_t tuples = cover.tuple_count;
    cover_free(&cover);
    return tuples;
}

static struct corpus random_corpus(uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    struct corpus corpus = { 0 };
    unsigned density = (unsigned)rng_below(&rng, 60);
    uint64_t buckets = 1 + rng_below(&rng, 8);
    for (size_t input = 0; input < INPUTS; input++)
        for (size_t edge = 0; edge < EDGES; edge++)
            if (rng_chance(&rng, density))
                corpus.maps[input][edge] = (uint8_t)(1u << rng_below(&rng, buckets));
    return corpus;
}

static size_t tuples_kept(const struct corpus *corpus)
{
    size_t tuples = 0;
    for (size_t edge = 0; edge < EDGES; edge++) {
        unsigned buckets = 0;
        for (size_t input = 0; input < INPUTS; input++)
            buckets |= corpus->keep[input] ? corpus->maps[input][edge] : 0;
        tuples += (size_t)__builtin_popcount(buckets);
    }
    return tuples;
}

static void test_every_tuple_is_kept(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct corpus corpus = random_corpus(seed);
        size_t counted = choose(&corpus);
        size_t kept = tuples_kept(&corpus);
        for (size_t input = 0; input < INPUTS; input++)
            corpus.keep[input] = true;
        assert_int_equal(kept, tuples_kept(&corpus));
        assert_int_equal(counted, kept);
    }
}

static void test_no_chosen_input_can_be_spared(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct corpus corpus = random_corpus(seed);
        size_t tuples = choose(&corpus);
        for (size_t input = 0; input < INPUTS; input++) {
            if (!corpus.keep[input])
                continue;
            corpus.keep[input] = false;
            assert_true(tuples_kept(&corpus) < tuples);
            corpus.keep[input] = true;
        }
    }
}

static void test_the_first_of_equal_inputs_is_chosen(void **state)
{
    (void)state;
    struct corpus corpus = { .maps = { { 0 }, { 1, 4 }, { 1, 4 } } };
    choose(&corpus);
    assert_false(corpus.keep[0]);
    assert_true(corpus.keep[1]);
    assert_false(corpus.keep[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_tuple_is_kept),
        cmocka_unit_test(test_no_chosen_input_can_be_spared),
        cmocka_unit_test(test_the_first_of_equal_inputs_is_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
