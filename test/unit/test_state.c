#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "corpus/progress.h"
#include "corpus/state.h"
#include "test/unit/corpus_fixture.h"

/* Leaves a campaign open that resumes one whose state has the sections "empty" and "number". */
static void resume_with_state(struct test_campaign *campaign)
{
    struct state saved = { 0 };
    struct error err;
    put_text("in/a", "a");
    test_campaign_open(campaign, config_with_input("in"));
    state_put(&saved, "empty", NULL, 0);
    state_put(&saved, "number", &(uint32_t){ 42 }, sizeof(uint32_t));
    assert_true(state_save(&saved, &campaign->output, &err));
    state_free(&saved);
    test_campaign_close(campaign);
    test_campaign_open(campaign, config_with_input("-"));
}

static void test_a_section_comes_back_only_by_its_name_and_size(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct state loaded;
    uint32_t number;
    uint64_t wider;
    resume_with_state(&campaign);
    state_load(&loaded, &campaign.output);
    assert_true(state_get(&loaded, "number", &number, sizeof number));
    assert_int_equal(number, 42);
    assert_false(state_get(&loaded, "number", &wider, sizeof wider));
    assert_false(state_get(&loaded, "numb", &number, sizeof number));

    /* However the sections are cut short, nothing is read past their end. */
    while (loaded.size-- > 0)
        assert_false(state_get(&loaded, "number", &number, sizeof number));
    state_free(&loaded);
    test_campaign_close(&campaign);
}

static void assert_ignored(const struct output *output, const uint8_t *file, size_t size)
{
    struct state loaded;
    struct error err;
    assert_true(file_write("out/mobfuzz_state", file, size, &err));
    state_load(&loaded, output);
    assert_int_equal(loaded.size, 0);
}

static void test_a_file_that_is_cut_or_changed_anywhere_is_ignored_with_a_warning(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct error err;
    size_t size;
    resume_with_state(&campaign);
    uint8_t *file = file_read("out/mobfuzz_state", SIZE_MAX, &size, &err);
    assert_memory_equal(file, "MobFuzz state 1\n", 16);
    for (size_t at = 0; at < size; at++) {
        assert_ignored(&campaign.output, file, at);
        file[at] ^= 1;
        assert_ignored(&campaign.output, file, size);
        file[at] ^= 1;
    }
    assert_logged("out/mobfuzz_state: it is damaged");
    free(file);
    test_campaign_close(&campaign);
}

static void test_progress_stays_with_its_entries_when_the_queue_is_pruned(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct queue *queue = &campaign.queue;
    struct state saved = { 0 };
    test_campaign_open_empty(&campaign);
    add_text(queue, "pruned");
    queue_mark_fuzzed(queue, add_text(queue, "fuzzed"));
    add_text(queue, "trimmed")->trimmed = true;
    progress_save(queue, &saved, 1);
    test_campaign_close(&campaign);

    assert_int_equal(unlink("out/queue/id:000000,src:000000,op:havoc"), 0);
    test_campaign_open(&campaign, config_with_input("-"));
    progress_restore(queue, &saved, 1);
    assert_true(queue->entries[0]->fuzzed && !queue->entries[0]->trimmed);
    assert_true(!queue->entries[1]->fuzzed && queue->entries[1]->trimmed);
    assert_int_equal(queue->pending, 1);
    state_free(&saved);
    test_campaign_close(&campaign);
}

static void test_what_was_solved_and_earned_is_restored_for_the_same_program_only(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct state saved = { 0 };
    test_campaign_open_empty(&campaign);
    add_text(&campaign.queue, "another");
    struct entry *entry = add_text(&campaign.queue, "some bytes");
    const struct entry fresh = *entry;
    entry->quickly_solved = entry->colorized = true;
    entry->fuzz_runs = 1000;
    entry->reward = 3;
    entry->diff = (struct diff_range){ true, 2, 5 };
    progress_save(&campaign.queue, &saved, 1);

    for (uint64_t program = 1; program <= 2; program++) {
        *entry = fresh;
        progress_restore(&campaign.queue, &saved, program);
        assert_true(entry->diff.is_known && entry->diff.start == 2 && entry->diff.end == 5);
        assert_int_equal(entry->quickly_solved && entry->colorized, program == 1);
        assert_int_equal(entry->fuzz_runs == 1000 && entry->reward == 3, program == 1);
        assert_false(campaign.queue.entries[0]->quickly_solved);
    }
    state_free(&saved);
    test_campaign_close(&campaign);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_a_section_comes_back_only_by_its_name_and_size),
        scratch_test(test_a_file_that_is_cut_or_changed_anywhere_is_ignored_with_a_warning),
        scratch_test(test_progress_stays_with_its_entries_when_the_queue_is_pruned),
        scratch_test(test_what_was_solved_and_earned_is_restored_for_the_same_program_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
