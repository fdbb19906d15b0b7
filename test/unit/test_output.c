#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"
#include "test/unit/corpus_fixture.h"

static const char SHORT_RUN[] = "start_time        : 1000\nlast_update       : 2500\n"
                                "cur_path          : 7\nexec_timeout      : 40\n";

static void put_earlier_run(const char *stats)
{
    put_text("in/a", "seed");
    put_text("out/queue/id:000000,orig:old", "old");
    put_text("out/fuzzer_stats", stats);
}

static void assert_refused(struct output_config config, const char *headline)
{
    struct output output;
    struct error err;
    assert_false(output_open(&output, &config, &err));
    assert_string_equal(err.headline, headline);
    assert_true(err.remedy[0] != '\0');
}

static void open_and_close(struct output_config config)
{
    struct test_campaign campaign;
    test_campaign_open(&campaign, config);
    test_campaign_close(&campaign);
}

static size_t count_matches(const char *pattern)
{
    glob_t matches;
    size_t count = glob(pattern, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    globfree(&matches);
    return count;
}

static void test_results_are_flat_without_an_instance_name(void **state)
{
    (void)state;
    put_text("in/a", "seed");
    open_and_close(config_with_input("in"));
    assert_listing("out", "cmdline crashes fuzzer_setup hangs mobfuzz_setup pareto queue");
    assert_listing("out/queue/.state",
                   "auto_extras deterministic_done redundant_edges variable_behavior");
    assert_text("out/cmdline", "./target\n@@\n");
}

static void test_a_main_instance_is_marked_and_locked_while_it_runs(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct output_config config = config_with_input("in");
    config.instance = "one";
    config.is_main = true;
    put_text("in/a", "seed");
    test_campaign_open(&campaign, config);
    assert_refused(config, "Directory is in use");
    assert_true(path_exists("out/one/is_main_node"));
    assert_true(path_is_folder("out/one/.synced"));
    assert_listing("out/one/queue", "id:000000,orig:a");
    test_campaign_close(&campaign);
    assert_false(path_exists("out/one/is_main_node"));
    open_and_close(config);
}

static void test_a_fresh_start_clears_a_short_run_but_for_findings_and_foreign_files(void **state)
{
    (void)state;
    static const char *const cleared[] = { "out/plot_data",
                                           "out/rounds.csv",
                                           "out/mobfuzz_state",
                                           "out/.synced/peer",
                                           "out/pareto/id:000009",
                                           "out/_resume/id:000009",
                                           "out/queue/.state/deterministic_done/id:000000,orig:a",
                                           "out/queue/.state/auto_extras/auto_000000" };
    static const char *const kept[] = { "out/notes", "out/queue/notes", "out/crashes/notes" };
    for (unsigned start = 1; start <= 2; start++) {
        put_earlier_run(SHORT_RUN);
        put_text("out/crashes/id:000000,sig:11", "crash");
        put_text("out/hangs/id:000000", "hang");
        for (size_t i = 0; i < COUNT_OF(cleared); i++)
            put_text(cleared[i], "x");
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            put_text(kept[i], "mine");

        open_and_close(config_with_input("in"));
        for (size_t i = 0; i < COUNT_OF(cleared); i++)
            assert_false(path_exists(cleared[i]));
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            assert_text(kept[i], "mine");
        assert_listing("out/queue", "id:000000,orig:a notes");
        assert_listing("out/crashes", "notes");
        assert_int_equal(count_matches("out/crashes.2*/id:000000,sig:11"), start);
        assert_int_equal(count_matches("out/hangs.2*/id:000000"), start);
    }
}

static void test_a_fresh_start_refuses_a_run_that_was_or_may_have_been_long(void **state)
{
    (void)state;
    static const char *const stats[] = {
        "start_time        : 1000\nlast_update       : 2501\n",
        "start_time        : 1000\nlast_update       : 1001\nrun_time          : 9000\n",
        "start_time        : 1000\nlast_update       :\n5\n",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(stats); i++) {
        put_earlier_run(stats[i]);
        assert_refused(config_with_input("in"), "At-risk data found");
        assert_text("out/queue/id:000000,orig:old", "old");
    }
}

static void test_a_mistaken_input_folder_destroys_nothing(void **state)
{
    (void)state;
    static const char inside[] = "Input directory is inside the output directory";
    put_earlier_run(SHORT_RUN);
    put_text("out/crashes/id:000000", "crash");
    assert_refused(config_with_input("typo"), "Unable to open the input directory");
    assert_refused(config_with_input("./out/"), "Input and output directories can't be the same");
    assert_refused(config_with_input("out/queue"), inside);
    assert_refused(config_with_input("in/../out/crashes"), inside);
    assert_text("out/queue/id:000000,orig:old", "old");
    assert_text("out/crashes/id:000000", "crash");
}

static void test_there_must_be_something_to_resume(void **state)
{
    (void)state;
    assert_refused(config_with_input("-"), "Resume attempted but old output directory not found");
    assert_false(path_exists("out"));
}

static void test_a_resume_reads_the_old_statistics_and_keeps_the_history(void **state)
{
    (void)state;
    struct test_campaign campaign;
    put_earlier_run(SHORT_RUN);
    put_text("out/plot_data", "# unix_time\n");
    put_text("out/rounds.csv", "round\n");
    test_campaign_open(&campaign, config_with_input("-"));
    assert_int_equal(campaign.output.resumed_timeout_ms, 40);
    assert_int_equal(campaign.output.resumed_entry_id, 7);
    assert_text("out/plot_data", "# unix_time\n");
    assert_text("out/rounds.csv", "round\n");
    test_campaign_close(&campaign);
}

static void test_the_default_instance_of_aflpp_resumes_where_it_is(void **state)
{
    (void)state;
    struct test_campaign campaign;
    put_text("out/default/queue/id:000000,time:0,execs:0,orig:a", "old");
    put_text("out/default/fuzzer_stats", "cur_item          : 3\n");
    put_text("out/default/plot_data", "# relative_time, cycles_done\n");
    test_campaign_open(&campaign, config_with_input("-"));
    assert_string_equal(campaign.output.path, "out/default");
    assert_int_equal(campaign.output.resumed_entry_id, 3);
    assert_int_equal(campaign.queue.count, 1);
    assert_false(path_exists("out/default/plot_data"));
    assert_int_equal(count_matches("out/default/plot_data.2*"), 1);
    test_campaign_close(&campaign);
}

static void
test_auto_resume_starts_afresh_finishes_an_interrupted_start_and_then_only_resumes(void **state)
{
    (void)state;
    struct output_config config = config_with_input("in");
    config.auto_resume = true;
    put_text("in/a", "first");
    open_and_close(config);
    put_text("in/b", "second");
    put_text("out/queue/id:000001", "find");
    open_and_close(config);
    put_text("in/c", "third");
    put_text("out/fuzzer_stats", SHORT_RUN);
    open_and_close(config);
    assert_listing("out/queue", "id:000000,orig:a id:000001 id:000002,orig:b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_results_are_flat_without_an_instance_name),
        scratch_test(test_a_main_instance_is_marked_and_locked_while_it_runs),
        scratch_test(test_a_fresh_start_clears_a_short_run_but_for_findings_and_foreign_files),
        scratch_test(test_a_fresh_start_refuses_a_run_that_was_or_may_have_been_long),
        scratch_test(test_a_mistaken_input_folder_destroys_nothing),
        scratch_test(test_there_must_be_something_to_resume),
        scratch_test(test_a_resume_reads_the_old_statistics_and_keeps_the_history),
        scratch_test(test_the_default_instance_of_aflpp_resumes_where_it_is),
        scratch_test(
            test_auto_resume_starts_afresh_finishes_an_interrupted_start_and_then_only_resumes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
