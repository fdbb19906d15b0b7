/* afl-whatsup: sums up the instances of a campaign from their fuzzer_stats files. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "corpus/stats_reader.h"
#include "tools/running/command_line.h"

struct settings {
    bool summary_only, count_dead;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 's', FIELD(summary_only, parse_switch),
      .help = "Show only the summary." },
    { .flag = 'd', FIELD(count_dead, parse_switch),
      .help = "Count instances that have ended, or that run on another machine, too." },
    { .flag = 'm', .notice = "-s gives the shortest output" },
    { .flag = 'n', .notice = "the output never has colours" },
};
/* clang-format on */

struct totals {
    size_t alive, dead, counted;
    uint64_t seconds, execs, execs_per_second;
    uint64_t pending_favs, pending, crashes, hangs;
};

static bool is_alive(const char *stats)
{
    uint64_t pid = stats_number(stats, "fuzzer_pid");
    return pid > 0 && pid <= INT_MAX && getpgid((pid_t)pid) >= 0;
}

static uint64_t lifetime_speed(const char *stats)
{
    uint64_t seconds = stats_run_seconds(stats);
    return seconds > 0 ? stats_number(stats, "execs_done") / seconds
                       : stats_number(stats, "execs_per_sec");
}

static void print_value(const char *before, const char *stats, const char *key)
{
    char *value = stats_text(stats, key);
    fputs(before, stdout);
    log_write_printable(stdout, value, strlen(value));
    free(value);
}

static void print_duration(uint64_t seconds)
{
    printf("%" PRIu64 " days, %" PRIu64 " hours, %" PRIu64 " minutes", seconds / 86400,
           seconds / 3600 % 24, seconds / 60 % 60);
}

static void print_details(const char *stats)
{
    uint64_t entry = stats_number(stats, "cur_path");
    uint64_t entries = stats_number(stats, "paths_total");
    printf("  cycle %" PRIu64 ", lifetime speed %" PRIu64 " execs/sec, path %" PRIu64 "/%" PRIu64
           " (%" PRIu64 "%%)\n",
           stats_number(stats, "cycles_done") + 1, lifetime_speed(stats), entry, entries,
           100 * entry / MAX(entries, 1));

    printf("  pending %" PRIu64 "/%" PRIu64, stats_number(stats, "pending_favs"),
           stats_number(stats, "pending_total"));
    print_value(", coverage ", stats, "bitmap_cvg");
    if (stats_number(stats, "unique_crashes") > 0)
        print_value(", crash count ", stats, "unique_crashes");
    else
        fputs(", no crashes yet", stdout);
    putchar('\n');

    char *combination = stats_text(stats, "combination");
    if (*combination) {
        print_value("  executor ", stats, "executor");
        print_value(", objectives ", stats, "combination");
        print_value(", stack record ", stats, "max_stack_bytes");
        print_value(", cmp record ", stats, "max_cmp_bytes");
        putchar('\n');
    }
    free(combination);
}

static void print_instance(const char *folder, const char *stats, bool alive, bool counted)
{
    print_value(">>> ", stats, "afl_banner");
    fputs(" in ", stdout);
    log_write_printable(stdout, folder, strlen(folder));
    fputs(" (", stdout);
    print_duration(stats_run_seconds(stats));
    fputs(") <<<\n\n", stdout);
    if (!alive)
        printf("  Instance is dead or running remotely%s.\n", counted ? "" : ", skipping");
    if (counted)
        print_details(stats);
    putchar('\n');
}

static void add_instance(const struct settings *settings, const char *folder, struct totals *totals)
{
    char *path = path_join(folder, "fuzzer_stats");
    bool is_instance = path_exists(path);
    free(path);
    struct error err;
    char *stats = is_instance ? stats_read(folder, &err) : NULL;
    if (!stats) {
        if (is_instance)
            log_warning("%s", err.cause);
        return;
    }

    bool alive = is_alive(stats);
    bool counted = alive || settings->count_dead;
    totals->alive += alive;
    totals->dead += !alive;
    if (counted) {
        totals->counted++;
        totals->seconds += stats_run_seconds(stats);
        totals->execs += stats_number(stats, "execs_done");
        totals->execs_per_second += lifetime_speed(stats);
        totals->pending_favs += stats_number(stats, "pending_favs");
        totals->pending += stats_number(stats, "pending_total");
        totals->crashes += stats_number(stats, "unique_crashes");
        totals->hangs += stats_number(stats, "unique_hangs");
    }
    if (!settings->summary_only)
        print_instance(folder, stats, alive, counted);
    free(stats);
}

static void print_summary(const struct settings *settings, const struct totals *totals)
{
    printf("Summary stats\n=============\n\n%20s : %zu\n", "Fuzzers alive", totals->alive);
    if (totals->dead > 0)
        printf("%20s : %zu (%s stats)\n", "Dead or remote", totals->dead,
               settings->count_dead ? "included in" : "excluded from");
    printf("%20s : ", "Total run time");
    print_duration(totals->seconds);
    printf("\n%20s : %" PRIu64 " million (%" PRIu64 ")\n", "Total execs", totals->execs / 1000000,
           totals->execs);
    printf("%20s : %" PRIu64 " execs/sec\n", "Cumulative speed", totals->execs_per_second);
    printf("%20s : %" PRIu64 " faves, %" PRIu64 " total\n", "Pending paths", totals->pending_favs,
           totals->pending);
    if (totals->counted > 1)
        printf("%20s : %" PRIu64 " faves, %" PRIu64 " total (on average)\n", "Pending per fuzzer",
               totals->pending_favs / totals->counted, totals->pending / totals->counted);
    printf("%20s : %" PRIu64 " locally unique\n", "Crashes found", totals->crashes);
    printf("%20s : %" PRIu64 " locally unique\n", "Hangs found", totals->hangs);
}

static bool sum_up(const struct settings *settings, char *const *operands, struct error *err)
{
    const char *top = operands[0];
    if (operands[1]) {
        error_set(err, "Too many arguments", "%s follows the folder", operands[1]);
        return error_remedy(err, "name one folder, after the options");
    }
    struct name_list list = { 0 };
    if (!folder_list(top, &list, err))
        return false;

    if (!settings->summary_only)
        fputs("Individual fuzzers\n==================\n\n", stdout);
    struct totals totals = { 0 };
    add_instance(settings, top, &totals);
    for (size_t i = 0; i < list.count; i++) {
        char *folder = path_join(top, list.names[i]);
        if (!path_same_file(folder, top))
            add_instance(settings, folder, &totals);
        free(folder);
    }
    name_list_free(&list);

    print_summary(settings, &totals);
    if (fflush(stdout) != 0)
        return error_from_errno(err, "Unable to write the result", "write to standard output");
    if (totals.alive + totals.dead == 0)
        log_warning("There is no fuzzer_stats in %s or one level below it", top);
    return true;
}

int main(int argc, char **argv)
{
    struct settings settings = { 0 };
    const struct command_spec command = {
        .name = "afl-whatsup",
        .usage = "[options] output_dir",
        .summary =
            "Sums up a campaign of MobFuzz, AFL or AFL++: one instance, or a folder of them.",
        .tables = &(struct option_table){ "Options", rows, COUNT_OF(rows), &settings },
        .table_count = 1,
        .operand = "the campaign's output folder",
    };
    struct error err;
    char *const *operands = parse_or_exit(&command, argc, argv);
    return sum_up(&settings, operands, &err) ? EXIT_SUCCESS : error_report(&err);
}
