#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "config.h"
#include "test/unit/corpus_fixture.h"

static bool try_to_save(struct findings *findings, enum finding_kind kind, const char *text,
                        struct trace edges)
{
    struct error err;
    struct run_result run = { .signal = 11, .has_trace = true, .edges = edges };
    return findings_save(findings, kind, (const uint8_t *)text, strlen(text), &run,
                         &(struct origin){ .op = "havoc" }, &err);
}

static void save(struct findings *findings, enum finding_kind kind, const char *text,
                 struct trace edges)
{
    assert_true(try_to_save(findings, kind, text, edges));
}

static void test_each_kind_has_its_own_folder_ids_and_history(void **state)
{
    (void)state;
    struct test_campaign campaign;
    test_campaign_open_empty(&campaign);
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        save(&campaign.findings, kind, "first", TRACE(CELL(1, 1)));
        save(&campaign.findings, kind, "the same edges", TRACE(CELL(1, 8)));
        assert_int_equal(campaign.findings.of[kind].count, kind == FINDING_UNCONFIRMED ? 2 : 1);
    }
    assert_listing("out/crashes", "README.txt id:000000,sig:11,src:000000,op:havoc");
    assert_listing("out/hangs", "id:000000,src:000000,op:havoc");
    assert_listing("out/unconfirmed",
                   "id:000000,sig:11,src:000000,op:havoc id:000001,sig:11,src:000000,op:havoc");
    assert_listing("out/reports",
                   "report-000000-unconfirmed.txt report-000000.txt report-000001-unconfirmed.txt");
    test_campaign_close(&campaign);
}

static void test_a_common_unconfirmed_crash_leaves_room_for_others(void **state)
{
    (void)state;
    struct test_campaign campaign;
    test_campaign_open_empty(&campaign);
    for (unsigned i = 0; i < UNCONFIRMED_MAX; i++) {
        char text[16];
        snprintf(text, sizeof text, "%u", i);
        save(&campaign.findings, FINDING_UNCONFIRMED, text, TRACE(CELL(1, 1)));
    }
    save(&campaign.findings, FINDING_UNCONFIRMED, "other", TRACE(CELL(2, 1)));
    assert_int_equal(campaign.findings.of[FINDING_UNCONFIRMED].count, UNCONFIRMED_ALIKE_MAX + 1);
    test_campaign_close(&campaign);
}

static void test_the_readme_comes_with_the_first_crash_and_has_the_command_on_line_3(void **state)
{
    (void)state;
    struct test_campaign campaign;
    test_campaign_open_empty(&campaign);
    save(&campaign.findings, FINDING_HANG, "hang", TRACE(CELL(1, 1)));
    assert_listing("out/crashes", "");
    save(&campaign.findings, FINDING_CRASH, "crash", TRACE(CELL(1, 1)));

    char line[256];
    FILE *readme = fopen("out/crashes/README.txt", "r");
    assert_non_null(readme);
    for (unsigned number = 1; number <= 3; number++)
        assert_non_null(fgets(line, sizeof line, readme));
    fclose(readme);
    assert_string_equal(line, "afl-fuzz -T two lines -- ./target @@\n");
    test_campaign_close(&campaign);
}

static void test_a_resume_keeps_old_crashes_numbers_on_and_saves_none_twice(void **state)
{
    (void)state;
    struct test_campaign campaign;
    struct findings *findings = &campaign.findings;
    put_text("out/queue/id:000000", "seed");
    put_text("out/crashes/README.txt", "text");
    put_text("out/crashes/id:000004,sig:06", "old");
    test_campaign_open(&campaign, config_with_input("-"));
    assert_int_equal(findings->of[FINDING_CRASH].older.count, 1);
    findings_remember(findings, FINDING_CRASH, TRACE(CELL(1, 1)));

    save(findings, FINDING_CRASH, "the old bug", TRACE(CELL(1, 1)));
    save(findings, FINDING_CRASH, "old", TRACE(CELL(2, 1)));
    save(findings, FINDING_CRASH, "a new bug", TRACE(CELL(3, 1)));
    assert_listing("out/crashes",
                   "README.txt id:000004,sig:06 id:000005,sig:11,src:000000,op:havoc");
    assert_int_equal(findings->of[FINDING_CRASH].count, 2);
    assert_int_equal(findings->of[FINDING_CRASH].saved, 1);
    test_campaign_close(&campaign);
}

static void test_without_coverage_every_finding_is_saved_up_to_the_cap(void **state)
{
    (void)state;
    struct test_campaign campaign;
    test_campaign_open_empty(&campaign);
    for (unsigned i = 0; i < HANGS_MAX + 5; i++) {
        char text[16];
        snprintf(text, sizeof text, "%u", i);
        save(&campaign.findings, FINDING_HANG, text, (struct trace){ 0 });
    }
    uint32_t next_id;
    assert_int_equal(names_count_ids("out/hangs", &next_id), HANGS_MAX);
    test_campaign_close(&campaign);
}

static void test_a_finding_that_could_not_be_written_is_still_wanted(void **state)
{
    (void)state;
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        struct test_campaign campaign;
        test_campaign_open_empty(&campaign);
        limit_file_size(2);
        bool saved = try_to_save(&campaign.findings, kind, "finding", TRACE(CELL(1, 1)));
        limit_file_size(SIZE_MAX);
        assert_false(saved);
        assert_listing("out/crashes", "");
        assert_listing("out/hangs", "");
        save(&campaign.findings, kind, "finding", TRACE(CELL(1, 1)));
        assert_int_equal(campaign.findings.of[kind].count, 1);
        test_campaign_close(&campaign);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_each_kind_has_its_own_folder_ids_and_history),
        scratch_test(test_a_common_unconfirmed_crash_leaves_room_for_others),
        scratch_test(test_the_readme_comes_with_the_first_crash_and_has_the_command_on_line_3),
        scratch_test(test_a_resume_keeps_old_crashes_numbers_on_and_saves_none_twice),
        scratch_test(test_without_coverage_every_finding_is_saved_up_to_the_cap),
        scratch_test(test_a_finding_that_could_not_be_written_is_still_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
