#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/rng.h"
#include "feedback/objectives.h"
#include "test/unit/corpus_fixture.h"

static void assert_input(struct queue *queue, struct entry *entry, const char *expected)
{
    struct error err;
    const uint8_t *input = queue_input(queue, entry, &err);
    assert_non_null(input);
    assert_int_equal(entry->size, strlen(expected));
    assert_memory_equal(input, expected, entry->size);
}

static void test_a_find_is_saved_once_and_an_empty_one_never(void **state)
{
    (void)state;
    struct test_campaign campaign;
    put_text("in/a", "seed");
    test_campaign_open(&campaign, config_with_input("in"));
    assert_int_equal(add_text(&campaign.queue, "find")->depth, 2);
    assert_null(add_text(&campaign.queue, "find"));
    assert_null(add_text(&campaign.queue, "seed"));
    assert_null(add_text(&campaign.queue, ""));
    assert_listing("out/queue", "id:000000,orig:a id:000001,src:000000,op:havoc");
    assert_text("out/queue/id:000001,src:000000,op:havoc", "find");
    assert_int_equal(campaign.queue.found, 1);
    assert_int_equal(campaign.queue.pending, 2);
    test_campaign_close(&campaign);
}

static void test_a_failed_write_leaves_no_entry_no_file_and_no_gap(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct error err;
    struct entry *entry;
    test_campaign_open_empty(&campaign);
    limit_file_size(2);
    bool added =
        queue_add_find(&campaign.queue, (const uint8_t *)"find", 4,
                       &(struct origin){ .op = "havoc" }, (struct novelty){ 0 }, &entry, &err);
    limit_file_size(SIZE_MAX);
    assert_false(added);
    assert_non_null(strstr(err.cause, "out/queue/id:000000"));
    assert_listing("out/queue", "");
    assert_int_equal(add_text(&campaign.queue, "find")->id, 0);
    test_campaign_close(&campaign);
}

static void test_trimming_replaces_the_entry_and_spares_the_users_seed(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct error err;
    put_text("in/a", "a long seed");
    test_campaign_open(&campaign, config_with_input("in"));
    struct entry *entry = campaign.queue.entries[0];
    assert_true(queue_replace_input(&campaign.queue, entry, (const uint8_t *)"seed", 4, &err));
    assert_input(&campaign.queue, entry, "seed");
    assert_text("out/queue/id:000000,orig:a", "seed");
    assert_text("in/a", "a long seed");
    test_campaign_close(&campaign);
}

static void test_a_small_cache_stays_within_its_limit_and_always_gives_the_right_bytes(void **state)
{
    (void)state;
    enum { ENTRIES = 20, LIMIT = 40 };
    struct test_campaign campaign;
    struct queue *queue = &campaign.queue;
    struct rng rng = rng_from_seed(1);
    struct error err;
    char texts[ENTRIES][16];
    test_campaign_open_empty(&campaign);
    queue->cache.limit_bytes = LIMIT;
    for (unsigned i = 0; i < ENTRIES; i++) {
        snprintf(texts[i], sizeof texts[i], "%u", i);
        add_text(queue, texts[i]);
    }
    for (unsigned step = 0; step < 1000; step++) {
        size_t i = rng_below(&rng, ENTRIES);
        if (rng_chance(&rng, 20)) {
            int size = snprintf(texts[i], sizeof texts[i], "%*u", (int)rng_below(&rng, 15), step);
            assert_true(queue_replace_input(queue, queue->entries[i], (uint8_t *)texts[i],
                                            (size_t)size, &err));
        }
        assert_input(queue, queue->entries[i], texts[i]);

        size_t cached_bytes = 0;
        for (size_t j = 0; j < ENTRIES; j++)
            cached_bytes += queue->entries[j]->cached ? queue->entries[j]->size : 0;
        assert_int_equal(queue->cache.used_bytes, cached_bytes);
        assert_in_range(cached_bytes, 1, LIMIT);
    }
    test_campaign_close(&campaign);
}

static void test_a_file_deleted_under_a_running_campaign_is_a_clear_error(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct error err;
    test_campaign_open_empty(&campaign);
    campaign.queue.cache.limit_bytes = 0;
    struct entry *first = add_text(&campaign.queue, "first");
    add_text(&campaign.queue, "second");
    assert_int_equal(unlink("out/queue/id:000000,src:000000,op:havoc"), 0);
    assert_null(queue_input(&campaign.queue, first, &err));
    assert_non_null(strstr(err.cause, "id:000000"));
    assert_non_null(strstr(err.remedy, "-i -"));
    test_campaign_close(&campaign);
}

static bool accepts(const struct queue *queue, struct run_result run)
{
    return queue_accepts_trim(queue, queue->entries[0],
                              &(struct feedback){ .objectives = USUAL_OBJECTIVES }, &run);
}

static void test_a_trim_must_keep_the_edges_and_the_records_that_the_entry_holds(void **state)
{
    (void)state;
    struct queue queue;
    struct trace edges = TRACE(CELL(1, 1));
    struct run_result holder_of_cmp = run_with(edges, 10, 100, 9);
    struct run_result holder_of_stack = run_with(edges, 20, 200, 1);
    queue_init(&queue, NULL);
    queue_measure(&queue, add_fileless(&queue, 1), &holder_of_cmp, 1);
    queue_measure(&queue, add_fileless(&queue, 1), &holder_of_stack, 1);
    assert_true(accepts(&queue, run_with(edges, 11, 50, 9)));
    assert_false(accepts(&queue, run_with(edges, 10, 100, 8)));
    assert_false(accepts(&queue, run_with(TRACE(CELL(1, 2)), 10, 100, 9)));
    queue_free(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_a_find_is_saved_once_and_an_empty_one_never),
        scratch_test(test_a_failed_write_leaves_no_entry_no_file_and_no_gap),
        scratch_test(test_trimming_replaces_the_entry_and_spares_the_users_seed),
        scratch_test(test_a_small_cache_stays_within_its_limit_and_always_gives_the_right_bytes),
        scratch_test(test_a_file_deleted_under_a_running_campaign_is_a_clear_error),
        scratch_test(test_a_trim_must_keep_the_edges_and_the_records_that_the_entry_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
