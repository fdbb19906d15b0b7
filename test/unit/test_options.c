#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/options.h"
#include "base/options_spelling.h"
#include "base/rng.h"
#include "test/unit/corpus_fixture.h"

struct first {
    bool quiet;
    bool early;
    const char *name;
    uint32_t count;
    uint64_t seconds;
    double ratio;
    unsigned colour;
    struct path_list paths;
};

struct second {
    const char *shadowed;
    bool loud;
};

static const char *const colours[] = { "red", "green", NULL };

#define FIRST(field) .offset = offsetof(struct first, field), .help = "Help."

/* clang-format off */
static const struct option_spec first_rows[] = {
    { .flag = 'q', .name = "quiet", .env = "TEST_QUIET", .parse = parse_switch, FIRST(quiet) },
    { .flag = 'e', .env = "TEST_EARLY", .parse = parse_switch, FIRST(early) },
    { .flag = 'n', .arg = "text", .parse = parse_path, FIRST(name) },
    { .flag = 'c', .name = "count", .env = "TEST_COUNT", .arg = "n", .parse = parse_u32, .min = 2,
      .max = 90, FIRST(count) },
    { .flag = 'V', .arg = "n", .parse = parse_u64, .needs_number = true, FIRST(seconds) },
    { .name = "ratio", .arg = "x", .parse = parse_real, .min = -1, .max = 0, FIRST(ratio) },
    { .name = "colour", .arg = "name", .parse = parse_choice, .choices = colours, FIRST(colour) },
    { .flag = 'x', .arg = "path", .parse = parse_path_list, .repeatable = true, FIRST(paths) },
    { .flag = 'p', .arg = "name", .notice = "it is tuning" },
    { .flag = 'O', .refusal = "use another" },
};

static const struct option_spec second_rows[] = {
    { .flag = 'n', .arg = "text", .parse = parse_text, .help = "Never shown." },
    { .flag = 'l', .parse = parse_switch, .offset = offsetof(struct second, loud), .help = "Loud." },
};
/* clang-format on */

static struct first first;
static struct second second;
static struct error err;
static char *const *operands;

static const struct option_table tables[] = {
    { "First", first_rows, COUNT_OF(first_rows), &first },
    { "Second", second_rows, COUNT_OF(second_rows), &second },
};

static const struct command_spec command = { .name = "test",
                                             .usage = "[options] [file]",
                                             .summary = "Tests.",
                                             .tables = tables,
                                             .table_count = COUNT_OF(tables),
                                             .operand = "a file",
                                             .operand_is_optional = true };

static enum options_result parse_argv(const struct command_spec *spec, char *const *argv)
{
    int argc = 0;
    while (argv[argc])
        argc++;
    first = (struct first){ 0 };
    second = (struct second){ 0 };
    return options_parse(spec, argc, argv, &operands, &err);
}

#define ARGV(...)          ((char *[]){ "test", __VA_ARGS__, NULL })
#define PARSE(...)         parse_argv(&command, ARGV(__VA_ARGS__))
#define PARSES(...)        (PARSE(__VA_ARGS__) == OPTIONS_PARSED)
#define FAILS(phrase, ...) (PARSE(__VA_ARGS__) == OPTIONS_FAILED && error_has(phrase))

static bool error_has(const char *phrase)
{
    return err.remedy[0] && (strstr(err.cause, phrase) || strstr(err.remedy, phrase));
}

static void test_every_way_of_giving_a_value_means_the_same(void **state)
{
    (void)state;
    assert_true(PARSES("-c", "7") && first.count == 7);
    assert_true(PARSES("-c7") && first.count == 7);
    assert_true(PARSES("-qlc7") && first.count == 7 && first.quiet && second.loud);
    assert_true(PARSES("--count=7") && first.count == 7);
    assert_true(PARSES("--count", "7") && first.count == 7);
    assert_true(PARSES("--ratio", "-0.5") && first.ratio == -0.5);
    assert_true(PARSES("-n-") && strcmp(first.name, "-") == 0);
    assert_true(PARSES("--colour=green") && first.colour == 1);
}

static void test_what_follows_the_options_is_left_alone(void **state)
{
    (void)state;
    char *const *lines[] = { ARGV("-q", "program", "-e"), ARGV("--", "-e", "-e"),
                             ARGV("-q", "-", "-e") };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_int_equal(parse_argv(&command, lines[i]), OPTIONS_PARSED);
        assert_ptr_equal(operands, lines[i] + 2);
        assert_false(first.early);
    }
}

static void test_each_mistake_names_its_cause_and_a_remedy(void **state)
{
    (void)state;
    assert_true(FAILS("no option -k", "-qk"));
    assert_true(FAILS("--colour", "--color=red"));
    assert_true(FAILS("--help", "--nothing-like-it"));
    assert_true(FAILS("needs a value", "-c"));
    assert_true(FAILS("needs a value", "-n", "--", "program"));
    assert_true(FAILS("takes no value", "--quiet=1"));
    assert_true(FAILS("more than once", "-c2", "--count=3"));
    assert_true(FAILS("red, green", "--colour=blue"));
    assert_true(FAILS("a path", "-n", ""));
    assert_true(FAILS("use another", "-O"));
}

static void test_a_number_is_taken_whole_or_not_at_all(void **state)
{
    (void)state;
    char *const not_counts[] = {
        "", "1", "91", "-5", "+5", " 5", "5 ", "5k", "0x10", "4294967301"
    };
    for (size_t i = 0; i < COUNT_OF(not_counts); i++)
        assert_true(FAILS("from 2 to 90", "--count", not_counts[i]));
    char *const not_ratios[] = { "", "nan", "-inf", "0.1", "-1.5", "-0x1", "-0,5", "-", "-1e999" };
    for (size_t i = 0; i < COUNT_OF(not_ratios); i++)
        assert_true(FAILS("from -1 to 0", "--ratio", not_ratios[i]));
    assert_true(PARSES("-V18446744073709551615") && first.seconds == UINT64_MAX);
    assert_true(FAILS("whole number", "-V18446744073709551616"));
    assert_true(FAILS("whole number", "-V", "10m"));
}

static void test_a_list_keeps_its_order_up_to_its_limit(void **state)
{
    (void)state;
    assert_true(PARSES("-xa", "-x", "b") && first.paths.count == 2);
    assert_string_equal(first.paths.paths[1], "b");

    char *argv[PATH_LIST_MAX + 3] = { "test" };
    for (size_t i = 1; i <= PATH_LIST_MAX + 1; i++)
        argv[i] = "-xa";
    assert_int_equal(parse_argv(&command, argv), OPTIONS_FAILED);
}

static void test_the_command_line_wins_even_over_a_bad_variable(void **state)
{
    (void)state;
    setenv("TEST_COUNT", "9", 1);
    assert_true(PARSES("-q") && first.count == 9);
    setenv("TEST_COUNT", "many", 1);
    assert_true(FAILS("TEST_COUNT cannot be 'many'", "-q"));
    assert_true(PARSES("-c3") && first.count == 3);
    setenv("TEST_COUNT", "", 1);
    assert_true(PARSES("-q") && first.count == 0);
    unsetenv("TEST_COUNT");
}

static void test_zero_turns_off_only_the_variable_of_a_long_option(void **state)
{
    (void)state;
    setenv("TEST_QUIET", "0", 1);
    setenv("TEST_EARLY", "0", 1);
    assert_true(PARSES("-l") && !first.quiet && first.early);
    unsetenv("TEST_QUIET");
    unsetenv("TEST_EARLY");
}

static void test_a_notice_swallows_its_value(void **state)
{
    (void)state;
    assert_true(PARSES("-p", "fast", "-q") && first.quiet && !operands[0]);
    assert_logged("-p has no effect: it is tuning.");
}

static void test_operands_and_required_rows_are_checked(void **state)
{
    (void)state;
    struct command_spec other = command;
    other.operand_is_optional = false;
    assert_true(parse_argv(&other, ARGV("-q")) == OPTIONS_FAILED && error_has("needs a file"));
    other.operand = NULL;
    assert_true(parse_argv(&other, ARGV("stray")) == OPTIONS_FAILED && error_has("'stray'"));

    struct option_spec required = first_rows[2];
    required.required = true;
    other.tables = &(struct option_table){ NULL, &required, 1, &first };
    other.table_count = 1;
    assert_true(parse_argv(&other, ARGV("--")) == OPTIONS_FAILED && error_has("-n text"));
}

static void test_the_first_of_two_rows_has_the_flag_and_the_help(void **state)
{
    (void)state;
    assert_true(PARSES("-nx") && first.name && !second.shadowed);

    char help[2048] = "";
    FILE *out = fmemopen(help, sizeof help, "w");
    options_print_help(&command, out);
    fclose(out);
    assert_non_null(strstr(help, "-c, --count n           Help. Also TEST_COUNT."));
    assert_non_null(strstr(help, "no effect: -p\n"));
    assert_null(strstr(help, "Never shown"));
}

static void test_any_one_slip_of_the_finger_is_recognised(void **state)
{
    (void)state;
    const char name[] = "AFL_SKIP_CPUFREQ";
    for (size_t at = 0; at + 1 < strlen(name); at++) {
        int before = (int)at;
        char *slips[] = {
            text_format("%.*s%s", before, name, name + at + 1),
            text_format("%.*sX%s", before, name, name + at),
            text_format("%.*s%c%c%s", before, name, name[at + 1], name[at], name + at + 2),
        };
        for (size_t i = 0; i < COUNT_OF(slips); i++) {
            struct spelling spelling = spelling_start(slips[i]);
            spelling_consider(&spelling, "AFL_SKIP_CRASHES");
            spelling_consider(&spelling, name);
            assert_ptr_equal(spelling.best, name);
            free(slips[i]);
        }
    }
}

static void test_any_arguments_parse_within_bounds_or_fail_with_a_remedy(void **state)
{
    (void)state;
    static const char *const pieces[] = { "-", "-",     "-", "--",    "q",      "c",     "n",   "x",
                                          "7", "count", "=", "ratio", "colour", "green", "\xff" };
    struct rng rng = rng_from_seed(1);
    for (unsigned trial = 0; trial < 5000; trial++) {
        char words[4][64] = { "" };
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            char *end = words[i];
            for (uint64_t left = rng_below(&rng, 5); left > 0; left--)
                end = stpcpy(end, pieces[rng_below(&rng, COUNT_OF(pieces))]);
        }
        if (PARSES(words[0], words[1], words[2], words[3]))
            assert_true(first.count == 0 || (first.count >= 2 && first.count <= 90));
        else
            assert_true(err.cause[0] && err.remedy[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_way_of_giving_a_value_means_the_same),
        cmocka_unit_test(test_what_follows_the_options_is_left_alone),
        cmocka_unit_test(test_each_mistake_names_its_cause_and_a_remedy),
        cmocka_unit_test(test_a_number_is_taken_whole_or_not_at_all),
        cmocka_unit_test(test_a_list_keeps_its_order_up_to_its_limit),
        cmocka_unit_test(test_the_command_line_wins_even_over_a_bad_variable),
        cmocka_unit_test(test_zero_turns_off_only_the_variable_of_a_long_option),
        scratch_test(test_a_notice_swallows_its_value),
        cmocka_unit_test(test_operands_and_required_rows_are_checked),
        cmocka_unit_test(test_the_first_of_two_rows_has_the_flag_and_the_help),
        cmocka_unit_test(test_any_one_slip_of_the_finger_is_recognised),
        cmocka_unit_test(test_any_arguments_parse_within_bounds_or_fail_with_a_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
