#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/rng.h"
#include "base/utf8.h"
#include "feedback/objectives.h"
#include "report/history.h"
#include "report/lines.h"
#include "report/screen.h"
#include "report/stats_file.h"
#include "test/unit/corpus_fixture.h"

static struct error err;
static char *argv[] = { "afl-fuzz", "-i", "in", "./program", "@@", NULL };
static struct settings settings = { .argv = argv, .banner = "program" };

static struct status typical_status(void)
{
    return (struct status){
        .settings = &settings,
        .folder = ".",
        .now_unix = 1700000090,
        .run_time_ms = 90500,
        .runs_per_second = 12345.678,
        .now = { .runs = 1000000,
                 .stage = "havoc",
                 .stages = { { "trim", 50, 0, 0 }, { "havoc", 9000, 7, 0 } },
                 .stage_count = 2,
                 .queue = { .total = 20, .found = 7, .pending = 3, .max_depth = 4 },
                 .coverage = { .edges = 200, .variable_edges = 1, .map_edges = 800 },
                 .crashes = { .saved = 2, .total = 9 },
                 .bandit = { .objectives = USUAL_OBJECTIVES,
                             .round = { .number = 2,
                                        .played = 3,
                                        .runs = 500,
                                        .runs_per_second = 250,
                                        .values = { { 250, 96.5, 3 } } },
                             .records = { { 1.0 / 49, 4096, 12 } } },
                 .target = { .executor = "fork",
                             .executor_reason = "it starts threads",
                             .has_counters = true } },
    };
}

/* Text made of what breaks shells, terminals and decoders. */
static void make_awkward_text(struct rng *rng, char text[256])
{
    static const char *const pieces[] = { "a",    " ",           ":",  "\"",      "$",
                                          "`",    "\\",          "\n", "\033[2J", "\xc2\x9b",
                                          "\xff", "\xe4\xb8",    "é",  "\x7f",    "中",
                                          "\r",   "\xe2\x80\xa8" };
    *text = '\0';
    for (uint64_t left = rng_below(rng, 60); left > 0; left--)
        text = stpcpy(text, pieces[rng_below(rng, COUNT_OF(pieces))]);
}

static char *stats_text(const struct status *status)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    stats_file_print(status, out);
    fclose(out);
    return text;
}

static char *screen_text(struct canvas canvas, const struct status *status, const char *warning)
{
    char *text;
    size_t size;
    canvas.out = open_memstream(&text, &size);
    screen_draw(&canvas, status, warning);
    fclose(canvas.out);
    return text;
}

static void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

static void test_numbers_read_well_at_every_boundary(void **state)
{
    (void)state;
    assert_string_equal(words_count(999).text, "999");
    assert_string_equal(words_count(1000).text, "1,000");
    assert_string_equal(words_count(9000009).text, "9,000,009");
    assert_string_equal(words_brief(9996).text, "10.0k");
    assert_string_equal(words_brief(999999).text, "1.00M");
    assert_string_equal(words_real(NAN).text, "0");
    assert_string_equal(words_real(INFINITY).text, "18.4E");
    assert_string_equal(words_duration(3725000).text, "1h 02m 05s");
    assert_string_equal(words_duration(90061000).text, "1d 01h 01m");
    for (uint64_t count = 1; count < UINT64_MAX / 2; count += count / 999 + 1)
        assert_in_range(strlen(words_brief(count).text), 1, 5);
}

static void test_the_speed_is_the_recent_one(void **state)
{
    (void)state;
    struct speedometer meter = { 0 };
    uint64_t count = 0;
    double speed = 0;
    for (uint64_t ms = 200; ms <= 120000; ms += 200) {
        count += ms <= 60000 ? 2000 : 20;
        speed = speedometer_read(&meter, count, ms);
        assert_true(ms > 60000 || fabs(speed - 10000) < 0.01);
    }
    assert_true(fabs(speed - 100) < 0.01);
}

static void test_a_week_without_a_terminal_logs_about_a_thousand_lines(void **state)
{
    (void)state;
    unsigned lines = 0;
    for (uint64_t ms = 0; ms < 7 * 86400000; ms += lines_gap_ms(ms))
        lines++;
    assert_in_range(lines, 1000, 1100);
}

static void test_statistics_have_afls_keys_first_and_in_its_order(void **state)
{
    (void)state;
    char keys[] = "start_time last_update fuzzer_pid cycles_done execs_done execs_per_sec "
                  "paths_total paths_favored paths_found paths_imported max_depth cur_path "
                  "pending_favs pending_total variable_paths stability bitmap_cvg unique_crashes "
                  "unique_hangs last_path last_crash last_hang execs_since_crash exec_timeout "
                  "afl_banner afl_version target_mode command_line slowest_exec_ms peak_rss_mb";
    struct status status = typical_status();
    char *text = stats_text(&status);
    const char *line = text;
    for (const char *key = strtok(keys, " "); key; key = strtok(NULL, " ")) {
        assert_memory_equal(line, words_format("%-18s: ", key).text, 20);
        line = strchr(line, '\n') + 1;
        assert_null(strstr(line, key));
    }
    assert_has(text, "execs_per_sec     : 12345.68\n");
    assert_has(text, "stability         : 99.50%\nbitmap_cvg        : 25.00%\n");
    assert_has(text, "command_line      : afl-fuzz -i in ./program @@\n");
    assert_has(text, "combination       : speed+stack\n");
    assert_has(text, "min_work          : 49\nmax_stack_bytes   : 4096\nmax_cmp_bytes     : 12\n");
    assert_has(text, "stage_finds       : trim=0 havoc=7\n");
    assert_has(text, "saved_crashes     : 2\n");
    free(text);
}

static void assert_safe_statistic(const char *line)
{
    assert_int_equal(strspn(line, "abcdefghijklmnopqrstuvwxyz_ "), 18);
    assert_ptr_equal(strstr(line, " : "), line + 17);
    assert_true(line[20] && !strstr(line + 19, ": ") && !strpbrk(line, "\"$`\\"));
    uint32_t code_point = 0;
    for (size_t length; *line; line += length) {
        length = utf8_printable_length(line, &code_point);
        assert_true(length > 0 && code_point != 0x2028);
    }
}

static void test_no_text_breaks_a_reader_of_the_statistics(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    for (unsigned trial = 0; trial < 300; trial++) {
        char words[2][256];
        make_awkward_text(&rng, words[0]);
        make_awkward_text(&rng, words[1]);
        struct settings awkward = { .argv = (char *[]){ words[0], words[1], NULL },
                                    .banner = words[0] };
        struct status status = typical_status();
        status.settings = &awkward;
        status.now.target.executor_reason = words[1];

        char *text = stats_text(&status);
        for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
            assert_safe_statistic(line);
        free(text);
    }
}

static void test_rows_of_the_history_match_their_headers(void **state)
{
    (void)state;
    struct history history;
    struct status status = typical_status();
    assert_true(history_open(&history, &status, &err) && history_plot(&history, &status, &err));
    assert_false(history_has_news(&history, &status));
    status.now.queue.found += 5;
    status.now.queue.total += 5;
    assert_true(history_has_news(&history, &status));
    assert_true(history_add_round(&history, &status.now.bandit.round, true, &status, &err));
    history_close(&history);

    assert_text("plot_data",
                "# unix_time, cycles_done, cur_path, paths_total, pending_total, pending_favs, "
                "map_size, unique_crashes, unique_hangs, max_depth, execs_per_sec\n"
                "1700000090, 0, 0, 20, 3, 0, 25.00%, 2, 0, 4, 12345.68\n");
    assert_text("rounds.csv",
                "round,combination,speed,stack,cmp,nic,run_time,unix_time,runs,finds,edges,queue,"
                "crashes,min_work,max_stack_bytes,max_cmp_bytes\n"
                "2,speed+stack,250.00,96.50,3.00,1,90.500,1700000090,500,5,200,25,2,49,4096,12\n");
}

static void test_a_series_cut_at_any_byte_resumes_with_whole_rows(void **state)
{
    (void)state;
    const char whole[] = "a,b\n1,2\n3,4\n";
    for (int size = 0; size <= (int)strlen(whole); size++) {
        struct series series;
        put_text("rows", words_format("%.*s", size, whole).text);
        assert_true(series_open(&series, ".", "rows", "a,b\n", &err));
        assert_true(series_append(&series, "5,6\n", &err));
        series_close(&series);
        assert_text("rows", words_format("%.*s5,6\n", size < 4 ? 4 : size / 4 * 4, whole).text);
    }
    assert_listing(".", "rows");
}

static void test_a_full_disk_leaves_no_half_row(void **state)
{
    (void)state;
    struct series series;
    assert_true(series_open(&series, ".", "rows", "a,b\n", &err));
    limit_file_size(6);
    assert_false(series_append(&series, "1,2\n", &err));
    series_close(&series);
    assert_has(err.cause, "./rows");
    assert_text("rows", "a,b\n");
}

static void test_a_series_with_other_columns_is_set_aside(void **state)
{
    (void)state;
    struct series series;
    put_text("rows", "a,b,c\n1,2,3\n");
    assert_true(series_open(&series, ".", "rows", "a,b\n", &err));
    series_close(&series);
    assert_text("rows", "a,b\n");
    assert_logged("is now rows.");
}

static void test_the_screen_shows_the_algorithm_and_the_executor_in_80_by_24(void **state)
{
    (void)state;
    struct status status = typical_status();
    char *text = screen_text((struct canvas){ .width = 80, .height = 24 }, &status, "look out");
    assert_has(text, "| round       2: speed+stack,");
    assert_has(text, "| * stack     96.5 bytes                 record      4,096 bytes");
    assert_has(text, "|   cmp       3.00 bytes");
    assert_has(text, "| NIC         off");
    assert_has(text, "| executor    fork: it starts threads");
    assert_has(text, "---+\r\n ! look out");
    free(text);
}

/* Measures with the C library, not with the code under test. */
static void assert_fits(const char *text, const struct canvas *canvas)
{
    unsigned row = 0;
    unsigned column = 0;
    while (*text) {
        wchar_t character = 0;
        if (strncmp(text, "\033[K", 3) == 0) {
            text += 3;
        } else if (strncmp(text, "\r\n", 2) == 0) {
            text += 2;
            row++;
            column = 0;
        } else {
            int length = mbtowc(&character, text, strlen(text));
            assert_in_range(length, 1, canvas->utf8 ? 4 : 1);
            assert_in_range(wcwidth(character), 1, 2);
            column += (unsigned)wcwidth(character);
            text += length;
        }
        assert_true(row < canvas->height && column <= canvas->width);
    }
}

static void test_the_screen_fits_any_window_with_any_text_and_any_numbers(void **state)
{
    (void)state;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    assert_non_null(utf8);
    locale_t before = uselocale(utf8);
    struct rng rng = rng_from_seed(1);
    for (unsigned trial = 0; trial < 1000; trial++) {
        char awkward[256];
        make_awkward_text(&rng, awkward);
        struct status status = typical_status();
        status.settings = &(struct settings){ .banner = awkward };
        status.now.target.executor_reason = awkward;
        memset(&status.now.queue, (int)rng_below(&rng, 256), sizeof status.now.queue);
        memset(&status.now.bandit.records, (int)rng_below(&rng, 256), sizeof(double[3]));
        status.run_time_ms = status.now.runs = rng_next(&rng) >> rng_below(&rng, 64);

        struct canvas canvas = { .width = 1 + rng_below(&rng, 140),
                                 .height = 1 + rng_below(&rng, 45),
                                 .utf8 = rng_chance(&rng, 50) ? utf8 : (locale_t)0 };
        char *text = screen_text(canvas, &status, awkward);
        assert_fits(text, &canvas);
        free(text);
    }
    uselocale(before);
    freelocale(utf8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_read_well_at_every_boundary),
        cmocka_unit_test(test_the_speed_is_the_recent_one),
        cmocka_unit_test(test_a_week_without_a_terminal_logs_about_a_thousand_lines),
        cmocka_unit_test(test_statistics_have_afls_keys_first_and_in_its_order),
        cmocka_unit_test(test_no_text_breaks_a_reader_of_the_statistics),
        scratch_test(test_rows_of_the_history_match_their_headers),
        scratch_test(test_a_series_cut_at_any_byte_resumes_with_whole_rows),
        scratch_test(test_a_full_disk_leaves_no_half_row),
        scratch_test(test_a_series_with_other_columns_is_set_aside),
        cmocka_unit_test(test_the_screen_shows_the_algorithm_and_the_executor_in_80_by_24),
        cmocka_unit_test(test_the_screen_fits_any_window_with_any_text_and_any_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
