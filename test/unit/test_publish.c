#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/file.h"
#include "corpus/publish.h"
#include "corpus/tokens.h"
#include "feedback/objectives.h"
#include "test/unit/corpus_fixture.h"

static void open_with_three_seeds(struct test_campaign *campaign)
{
    put_text("in/a", "aaaa");
    put_text("in/b", "bbbb");
    put_text("in/c", "cccc");
    test_campaign_open(campaign, config_with_input("in"));
}

static void measure(struct queue *queue, size_t place, uint64_t work, uint64_t stack_bytes)
{
    struct run_result run = run_with(TRACE(CELL(1, 1)), work, stack_bytes, 0);
    queue_measure(queue, queue->entries[place], &run, work);
}

static void publish(struct queue *queue)
{
    struct error err;
    favoured_cull(&queue->favoured);
    assert_true(publish_queue(queue, USUAL_OBJECTIVES, &err));
}

static void test_the_pareto_folder_follows_the_front_and_its_entries_bytes(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct queue *queue = &campaign.queue;
    struct error err;
    open_with_three_seeds(&campaign);
    put_text("out/pareto/notes", "mine");
    measure(queue, 0, 10, 100);
    measure(queue, 1, 20, 200);
    measure(queue, 2, 30, 150);
    publish(queue);
    assert_listing("out/pareto", "id:000000,orig:a id:000001,orig:b notes");
    assert_int_equal(queue->front_size, 2);

    measure(queue, 2, 15, 200);
    assert_true(queue_replace_input(queue, queue->entries[0], (const uint8_t *)"a", 1, &err));
    publish(queue);
    assert_listing("out/pareto", "id:000000,orig:a id:000002,orig:c notes");
    assert_text("out/pareto/id:000000,orig:a", "a");
    test_campaign_close(&campaign);
}

static void test_markers_follow_the_entries_even_across_a_resume(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct queue *queue = &campaign.queue;
    open_with_three_seeds(&campaign);
    measure(queue, 0, 10, 0);
    queue->entries[1]->deterministic_done = true;
    queue_mark_variable(queue, queue->entries[2]);
    publish(queue);
    assert_listing("out/queue/.state/redundant_edges", "id:000001,orig:b id:000002,orig:c");
    assert_text("out/queue/.state/variable_behavior/id:000002,orig:c", "cccc");
    measure(queue, 1, 5, 0);
    publish(queue);
    assert_listing("out/queue/.state/redundant_edges", "id:000000,orig:a id:000002,orig:c");
    test_campaign_close(&campaign);

    test_campaign_open(&campaign, config_with_input("-"));
    measure(queue, 2, 10, 0);
    publish(queue);
    assert_listing("out/queue/.state/redundant_edges", "id:000000,orig:a id:000001,orig:b");
    assert_listing("out/queue/.state/deterministic_done", "id:000001,orig:b");
    assert_listing("out/queue/.state/variable_behavior", "");
    test_campaign_close(&campaign);
}

static void test_learned_tokens_of_afls_sizes_are_saved_without_gaps_and_read_back(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct dictionary dictionary = { 0 };
    struct error err;
    open_with_three_seeds(&campaign);
    dictionary_learn(&dictionary, (const uint8_t *)"if", 2);
    dictionary_learn(&dictionary, (const uint8_t *)"IHDR", 4);
    assert_true(tokens_save(&campaign.output, &dictionary, &err));
    assert_listing("out/queue/.state/auto_extras", "auto_000000");
    dictionary_free(&dictionary);
    test_campaign_close(&campaign);

    struct dictionary resumed = { 0 };
    test_campaign_open(&campaign, config_with_input("-"));
    tokens_load(&campaign.output, &resumed);
    assert_int_equal(resumed.learned.count, 1);
    assert_memory_equal(resumed.learned.tokens[0].bytes, "IHDR", 4);
    dictionary_free(&resumed);
    test_campaign_close(&campaign);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_the_pareto_folder_follows_the_front_and_its_entries_bytes),
        scratch_test(test_markers_follow_the_entries_even_across_a_resume),
        scratch_test(test_learned_tokens_of_afls_sizes_are_saved_without_gaps_and_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
