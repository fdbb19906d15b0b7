#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"
#include "corpus/seeds.h"
#include "test/unit/corpus_fixture.h"

static void test_seeds_get_ids_without_gaps_whatever_is_skipped(void **state)
{
    (void)state;
    struct test_campaign campaign;
    put_text("in/a", "one");
    put_text("in/b", "");
    put_text("in/c", "one");
    put_text("in/sub/a", "two");
    test_campaign_open(&campaign, config_with_input("in"));
    assert_listing("out/queue", "id:000000,orig:a id:000001,orig:a");
    assert_text("out/queue/id:000001,orig:a", "two");
    assert_logged("1 empty");
    assert_null(campaign.output.resumed_folder);
    test_campaign_close(&campaign);
}

static void test_an_output_folder_among_the_seeds_is_not_read(void **state)
{
    (void)state;
    struct test_campaign campaign;
    put_text("a", "one");
    test_campaign_open(&campaign, config_with_input("."));
    assert_listing("out/queue", "id:000000,orig:a");
    test_campaign_close(&campaign);
}

static void test_shuffling_reorders_the_seeds_and_loses_none(void **state)
{
    (void)state;
    enum { SEEDS = 20 };
    for (unsigned i = 0; i < SEEDS; i++) {
        char path[16];
        snprintf(path, sizeof path, "in/%c", 'a' + i);
        put_text(path, path);
    }
    struct output_config config = config_with_input("in");
    struct rng rng = rng_from_seed(1);
    struct output output;
    struct queue queue;
    struct error err;
    assert_true(output_open(&output, &config, &err));
    queue_init(&queue, &output);
    assert_true(seeds_load(&queue, &rng, &err));
    assert_int_equal(queue.count, SEEDS);
    unsigned unmoved = 0;
    for (unsigned i = 0; i < SEEDS; i++)
        unmoved += strrchr(queue.entries[i]->name, ':')[1] == (char)('a' + i);
    assert_in_range(unmoved, 0, SEEDS / 4);
    queue_free(&queue);
    output_close(&output);
}

static void test_a_pruned_queue_resumes_with_its_names_depths_and_markers(void **state)
{
    (void)state;
    struct test_campaign campaign;
    put_text("out/queue/id:000002,orig:a", "a");
    put_text("out/queue/id:999999,src:000002,op:havoc", "b");
    put_text("out/queue/id:1000000,src:999999,op:havoc", "a");
    put_text("out/queue/id:1000001", "");
    put_text("out/queue/added by hand", "c");
    put_text("out/queue/.state/deterministic_done/id:000002,orig:a", "");
    for (unsigned resume = 0; resume < 2; resume++) {
        test_campaign_open(&campaign, config_with_input("-"));
        struct entry **entries = campaign.queue.entries;
        assert_int_equal(campaign.queue.count, 4);
        assert_true(entries[0]->deterministic_done);
        assert_false(entries[1]->deterministic_done);
        assert_int_equal(entries[2]->depth, 3);
        assert_string_equal(entries[3]->name, "id:1000002,orig:added by hand");
        assert_ptr_equal(queue_find(&campaign.queue, 999999), entries[1]);
        assert_null(queue_find(&campaign.queue, 3));
        assert_text("out/queue/added by hand", "c");
        test_campaign_close(&campaign);
    }
}

static void put_entry(const char *folder, unsigned id)
{
    char path[64];
    snprintf(path, sizeof path, "out/%s/id:%06u,orig:%u", folder, id, id);
    put_text(path, strrchr(path, ':'));
}

static void test_a_resume_that_afl_left_at_any_point_loses_nothing(void **state)
{
    (void)state;
    enum { ENTRIES = 3 };
    /* AFL links each entry into a new queue/, and then deletes each from _resume/. */
    for (unsigned steps = 0; steps <= 2 * ENTRIES; steps++) {
        for (unsigned id = 0; id < ENTRIES; id++) {
            if (id < steps)
                put_entry("queue", id);
            if (id + ENTRIES >= steps)
                put_entry("_resume", id);
        }
        put_text("out/_resume/.state/redundant_edges/id:000000,orig:0", "");

        struct test_campaign campaign;
        test_campaign_open(&campaign, config_with_input("-"));
        test_campaign_close(&campaign);
        assert_listing("out/queue", "id:000000,orig:0 id:000001,orig:1 id:000002,orig:2");
        assert_text("out/queue/id:000002,orig:2", ":2");
        assert_false(path_exists("out/_resume"));

        char done[16];
        snprintf(done, sizeof done, "done%u", steps);
        assert_int_equal(rename("out", done), 0);
    }
}

static void test_another_campaign_is_resumed_from_and_left_as_it_was(void **state)
{
    (void)state;
    static const char *const inputs[] = { "old", "old/default", "old/default/queue/" };
    put_text("old/default/queue/id:000000,orig:a", "a");
    put_text("old/default/queue/id:000001,src:000000,op:havoc", "b");
    put_text("old/default/queue/.state/deterministic_done/id:000000,orig:a", "");
    put_text("old/default/_resume/id:000002", "c");
    put_text("old/default/fuzzer_stats", "exec_timeout      : 60\n");
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct test_campaign campaign;
        test_campaign_open(&campaign, config_with_input(inputs[i]));
        assert_listing("out/queue", "id:000000,orig:a id:000001,src:000000,op:havoc id:000002");
        assert_true(campaign.queue.entries[0]->deterministic_done);
        assert_int_equal(campaign.output.resumed_timeout_ms, 60);
        assert_listing("old/default/_resume", "id:000002");
        test_campaign_close(&campaign);
    }
}

static void test_seeds_past_the_limit_are_skipped_with_a_warning(void **state)
{
    (void)state;
    struct error err;
    struct output output;
    struct queue queue;
    struct output_config config = config_with_input("in");
    put_text("in/a", "a");
    put_text("in/b", "b");
    put_text("in/c", "c");
    assert_true(output_open(&output, &config, &err));
    queue_init(&queue, &output);
    queue.seed_limit = 2;
    assert_true(seeds_load(&queue, NULL, &err));
    assert_int_equal(queue.count, 2);
    assert_logged("only 2 of the 3 files");
    queue_free(&queue);
    output_close(&output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_seeds_get_ids_without_gaps_whatever_is_skipped),
        scratch_test(test_an_output_folder_among_the_seeds_is_not_read),
        scratch_test(test_shuffling_reorders_the_seeds_and_loses_none),
        scratch_test(test_a_pruned_queue_resumes_with_its_names_depths_and_markers),
        scratch_test(test_a_resume_that_afl_left_at_any_point_loses_nothing),
        scratch_test(test_another_campaign_is_resumed_from_and_left_as_it_was),
        scratch_test(test_seeds_past_the_limit_are_skipped_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
