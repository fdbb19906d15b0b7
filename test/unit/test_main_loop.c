/* Whole campaigns, with the main loop of afl-fuzz.c and every stage, on programs that are functions
 * of this file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define main fuzzer_main
int fuzzer_main(int argc, char **argv);
#include "afl-fuzz.c" /* NOLINT(bugprone-suspicious-include): its loop is static */
#undef main

#include "base/log.h"
#include "corpus/stats_reader.h"
#include "test/unit/corpus_fixture.h"
#include "test/unit/fake_backend.h"

#define SEEDS_TRIED 5

/* A campaign from ./in into the folder. The options are separated by spaces. */
static void fuzz_into(const char *folder, fake_program *program, unsigned seed, const char *options)
{
    char *line = text_format("afl-fuzz -i in -o %s -s %u %s -- /bin/true", folder, seed, options);
    char *argv[32] = { 0 };
    int argc = 0;
    for (char *rest = line; rest;)
        argv[argc++] = strsep(&rest, " ");

    struct error err;
    struct settings settings;
    struct name_list folders = { 0 };
    FILE *log = log_stream();
    struct report *report = report_create(NULL);
    log_use_stream(log);
    assert_int_equal(settings_parse(&settings, argc, argv, &err), OPTIONS_PARSED);
    settings.target.backend = fake_backend(program);
    settings.no_screen = settings.host.no_affinity = true;
    assert_int_equal(run_instance(&settings, report, &folders, &err), EXIT_SUCCESS);
    report_destroy(report);
    log_use_stream(log);
    name_list_free(&folders);
    free(line);
}

/* The figure of a key in out/fuzzer_stats, or with a stage, that stage's part of it. */
static uint64_t figure(const char *key, const char *stage)
{
    struct error err;
    char *stats = stats_read("out", &err);
    char *value = stats_text(stats, key);
    const char *digits = stage ? strchr(strstr(value, stage), '=') + 1 : value;
    uint64_t number = strtoull(digits, NULL, 10);
    free(value);
    free(stats);
    return number;
}

static unsigned seeds_that_crash(fake_program *program, const char *options)
{
    unsigned count = 0;
    for (unsigned seed = 1; seed <= SEEDS_TRIED; seed++) {
        fuzz_into("out", program, seed, options);
        count += figure("saved_crashes", NULL) > 0;
    }
    return count;
}

static void branch_on_bytes(struct fake_run *run)
{
    fake_edge(run, 0);
    for (uint32_t i = 0; i < run->size && i < 4; i++)
        fake_edge(run, 1 + 16 * i + run->input[i] / 16);
}

static void want_keyword(struct fake_run *run)
{
    fake_edge(run, run->size >= 12);
    if (run->size >= 12 && fake_compare(run, 0, run->input, "the-password", 12))
        fake_crash(run);
}

static void test_input_to_state_passes_a_comparison_that_the_other_stages_do_not(void **state)
{
    (void)state;
    put_text("in/seed", "twelve bytes");
    assert_int_equal(seeds_that_crash(want_keyword, "-E 2000 --objectives speed"), SEEDS_TRIED);
    assert_int_equal(
        seeds_that_crash(want_keyword, "-E 2000 --objectives speed --switch no-input-to-state"), 0);
}

static void recurse(struct fake_run *run)
{
    size_t depth = 0;
    while (depth < run->size && run->input[depth] == '(')
        depth++;
    fake_edge(run, 0);
    fake_stack(run, 1, 256 * depth);
    if (depth > 4000)
        fake_crash(run);
}

static void test_the_stack_objective_climbs_where_coverage_gives_no_sign(void **state)
{
    (void)state;
    put_text("in/seed", "((((((((x");
    assert_in_range(seeds_that_crash(recurse, "-E 4000"), 4, SEEDS_TRIED);
    assert_in_range(seeds_that_crash(recurse, "-E 4000 --objectives speed"), 0, 1);
}

static void test_trimming_cuts_what_changes_nothing_unless_it_is_switched_off(void **state)
{
    (void)state;
    const char *seed = "abcd and a long tail that the program never looks at";
    put_text("in/seed", seed);
    fuzz_into("out", branch_on_bytes, 1, "-E 200");
    assert_text("out/queue/id:000000,orig:seed", "abcd");
    fuzz_into("whole", branch_on_bytes, 1, "-E 200 --switch no-trim");
    assert_text("whole/queue/id:000000,orig:seed", seed);
}

static void test_every_run_belongs_to_one_stage_and_each_stage_keeps_to_its_share(void **state)
{
    (void)state;
    static const char *const stages[] = { "seeds",         "calibration", "trim", "compare",
                                          "deterministic", "havoc",       "nic" };
    put_text("in/seed", "abcd and a long tail that the program never looks at");
    fuzz_into("out", branch_on_bytes, 1, "-E 40000 --round 0.02 --nic-threshold -0.0001");
    uint64_t runs = 0;
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        assert_true(figure("stage_execs", stages[i]) > 0);
        runs += figure("stage_execs", stages[i]);
    }
    assert_int_equal(runs, 40000);
    assert_in_range(figure("stage_execs", "trim"), 1, runs * (TRIM_TIME_PERCENT + 1) / 100);
    assert_in_range(figure("stage_execs", "nic"), 1, runs * NIC_MAX_TIME_PERCENT / 100);
    assert_in_range(figure("stage_execs", "deterministic"), 1, /* its last walk may overshoot */
                    runs * DETERMINISTIC_TIME_PERCENT / 100 + 2048);
    assert_in_range(figure("stage_execs", "havoc"), runs / 2, runs);
    assert_in_range(figure("edges_found", NULL), 60, 65);
}

static void test_a_stage_that_is_switched_off_makes_no_run(void **state)
{
    (void)state;
    put_text("in/seed", "abcd and a long tail that the program never looks at");
    fuzz_into("out", branch_on_bytes, 1,
              "-E 20000 --round 0.02 --nic-threshold -0.0001 "
              "--switch no-trim,no-input-to-state,no-deterministic,no-nic");
    assert_int_equal(figure("stage_execs", "seeds") + figure("stage_execs", "calibration") +
                         figure("stage_execs", "havoc"),
                     20000);
}

static void test_the_full_deterministic_stage_goes_on_across_rounds_to_its_end(void **state)
{
    (void)state;
    put_text("in/seed", "abcd");
    fuzz_into("out", want_keyword, 1, "-E 3000 -D --round 0.001");
    assert_true(figure("round", NULL) > 2);
    assert_listing("out/queue/.state/deterministic_done", "id:000000,orig:seed");
}

static void test_sync_imports_only_what_is_new(void **state)
{
    (void)state;
    put_text("in/seed", "aaaa");
    put_text("out/peer/queue/id:000000,orig:same", "abab");
    put_text("out/peer/queue/id:000001,src:000000", "\xf0\xf0\xf0\xf0 is new");
    setenv("AFL_IMPORT_FIRST", "1", true);
    fuzz_into("out", branch_on_bytes, 1, "-E 11 -S ours");
    unsetenv("AFL_IMPORT_FIRST");
    assert_listing("out/ours/queue", "id:000000,orig:seed id:000001,sync:peer,src:000001,+cov");
}

/* Stands for a program and its sanitizer build, which runs after it and sees more. */
static void overflow_quietly(struct fake_run *run)
{
    static struct channel *fast_build;
    fast_build = fast_build ? fast_build : run->channel;
    branch_on_bytes(run);
    if (run->channel != fast_build && run->input[0] >= 0xf0)
        fake_crash(run);
}

static void test_a_sanitizer_build_gets_the_entries_and_its_crashes_are_saved(void **state)
{
    (void)state;
    put_text("in/seed", "abcd");
    fuzz_into("out", overflow_quietly, 1, "-E 5000 -w /bin/false");
    assert_true(figure("stage_execs", "sanitizer") >= figure("paths_total", NULL));
    assert_true(figure("stage_finds", "sanitizer") > 0 && figure("saved_crashes", NULL) > 0);
}

static void hang_on_high_bytes(struct fake_run *run)
{
    branch_on_bytes(run);
    if (run->input[0] >= 0xf0)
        fake_hang(run);
}

static void test_a_hang_is_saved_and_never_joins_the_queue(void **state)
{
    (void)state;
    put_text("in/seed", "abcd");
    fuzz_into("out", hang_on_high_bytes, 1, "-E 5000");
    assert_true(figure("saved_hangs", NULL) > 0);
    assert_in_range(figure("edges_found", NULL), 50, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_input_to_state_passes_a_comparison_that_the_other_stages_do_not),
        scratch_test(test_the_stack_objective_climbs_where_coverage_gives_no_sign),
        scratch_test(test_trimming_cuts_what_changes_nothing_unless_it_is_switched_off),
        scratch_test(test_every_run_belongs_to_one_stage_and_each_stage_keeps_to_its_share),
        scratch_test(test_a_stage_that_is_switched_off_makes_no_run),
        scratch_test(test_the_full_deterministic_stage_goes_on_across_rounds_to_its_end),
        scratch_test(test_sync_imports_only_what_is_new),
        scratch_test(test_a_sanitizer_build_gets_the_entries_and_its_crashes_are_saved),
        scratch_test(test_a_hang_is_saved_and_never_joins_the_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
