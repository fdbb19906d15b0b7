#include "report/stats_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "config.h"
#include "feedback/objectives.h"

typedef void value_printer(const struct status *status, FILE *out);

/* Prints text with _ for each character that would break a reader. Never prints nothing. */
static void print_text(const char *text, FILE *out)
{
    if (!*text)
        fputs("none", out);
    while (*text) {
        uint32_t code_point = 0;
        size_t length = utf8_printable_length(text, &code_point);
        bool ends_line = code_point == 0x2028 || code_point == 0x2029; /* for Python's splitlines */
        bool splits_line = text[0] == ':' && (text[1] == ' ' || text[1] == '\0');
        if (length == 0 || ends_line || splits_line || strchr("\"$`\\", *text))
            fputc('_', out);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
}

static void speed(const struct status *status, FILE *out)
{
    fprintf(out, "%.2f", status->runs_per_second);
}

static void stability(const struct status *status, FILE *out)
{
    fprintf(out, "%.2f%%", status_stability_percent(status));
}

static void coverage(const struct status *status, FILE *out)
{
    fprintf(out, "%.2f%%", status_coverage_percent(status));
}

static void banner(const struct status *status, FILE *out)
{
    print_text(status->settings->banner, out);
}

static void target_mode(const struct status *status, FILE *out)
{
    const struct target_config *target = &status->settings->target;
    struct words modes = words_format("%s%s%s%s%s%s", target->qemu ? "qemu " : "",
                                      target->uninstrumented ? " dumb " : "",
                                      target->no_fork_server ? "no_forksrv " : "",
                                      status->settings->crash_exploration ? "crash " : "",
                                      status->now.target.is_persistent ? "persistent " : "",
                                      status->now.target.is_deferred ? "deferred " : "");
    fputs(modes.text[0] ? modes.text : "default", out);
}

static void command_line(const struct status *status, FILE *out)
{
    for (char *const *word = status->settings->argv; *word; word++) {
        if (**word)
            print_text(*word, out);
        if (word[1])
            fputc(' ', out);
    }
}

static void run_time(const struct status *status, FILE *out)
{
    fprintf(out, "%" PRIu64, status->run_time_ms / 1000);
}

static void executor(const struct status *status, FILE *out)
{
    print_text(status->now.target.executor, out);
}

static void executor_reason(const struct status *status, FILE *out)
{
    print_text(status->now.target.executor_reason, out);
}

static void policy(const struct status *status, FILE *out)
{
    fputs(policy_names[status->now.bandit.policy], out);
}

static void objectives(const struct status *status, FILE *out)
{
    fputs(combination_name(status->now.bandit.objectives).text, out);
}

static void current_combination(const struct status *status, FILE *out)
{
    fputs(combination_name(status->now.bandit.round.played).text, out);
}

/* The offset is that of a uint64_t in struct stage_figures. */
static void print_stages(const struct snapshot *now, size_t offset, FILE *out)
{
    if (now->stage_count == 0)
        fputs("none", out);
    for (size_t i = 0; i < now->stage_count; i++) {
        const struct stage_figures *stage = &now->stages[i];
        fprintf(out, "%s%s=%" PRIu64, i ? " " : "", stage->name,
                *(const uint64_t *)((const char *)stage + offset));
    }
}

static void stage_runs(const struct status *status, FILE *out)
{
    print_stages(&status->now, offsetof(struct stage_figures, runs), out);
}

static void stage_finds(const struct status *status, FILE *out)
{
    print_stages(&status->now, offsetof(struct stage_figures, finds), out);
}

static void stage_times(const struct status *status, FILE *out)
{
    print_stages(&status->now, offsetof(struct stage_figures, ms), out);
}

/* A row has a printer, a constant, or else the offset of a uint64_t in struct status. */
struct stat_row {
    const char *key;
    const char *aflpp_key;
    value_printer *print;
    const char *constant;
    size_t offset;
};

#define NUMBER(field) .offset = offsetof(struct status, field)

static const struct stat_row rows[] = {
    { "start_time", NUMBER(started_unix) },
    { "last_update", NUMBER(now_unix) },
    { "fuzzer_pid", NUMBER(pid) },
    { "cycles_done", NUMBER(now.queue.cycles_done) },
    { "execs_done", NUMBER(now.runs) },
    { "execs_per_sec", .print = speed },
    { "paths_total", "corpus_count", NUMBER(now.queue.total) },
    { "paths_favored", "corpus_favored", NUMBER(now.queue.favoured) },
    { "paths_found", "corpus_found", NUMBER(now.queue.found) },
    { "paths_imported", "corpus_imported", NUMBER(now.queue.imported) },
    { "max_depth", NUMBER(now.queue.max_depth) },
    { "cur_path", "cur_item", NUMBER(now.queue.current_id) },
    { "pending_favs", NUMBER(now.queue.pending_favoured) },
    { "pending_total", NUMBER(now.queue.pending) },
    { "variable_paths", "corpus_variable", NUMBER(now.queue.variable) },
    { "stability", .print = stability },
    { "bitmap_cvg", .print = coverage },
    { "unique_crashes", "saved_crashes", NUMBER(now.crashes.saved) },
    { "unique_hangs", "saved_hangs", NUMBER(now.hangs.saved) },
    { "last_path", "last_find", NUMBER(now.queue.last_find_unix) },
    { "last_crash", NUMBER(now.crashes.last_unix) },
    { "last_hang", NUMBER(now.hangs.last_unix) },
    { "execs_since_crash", NUMBER(now.runs_since_crash) },
    { "exec_timeout", NUMBER(now.target.timeout_ms) },
    { "afl_banner", .print = banner },
    { "afl_version", .constant = AFL_VERSION },
    { "target_mode", .print = target_mode },
    { "command_line", .print = command_line },
    { "slowest_exec_ms", NUMBER(now.target.slowest_run_ms) },
    { "peak_rss_mb", NUMBER(peak_rss_mib) },

    { "mobfuzz_version", .constant = MOBFUZZ_VERSION },
    { "cycles_wo_finds", NUMBER(now.queue.cycles_without_finds) },
    { "var_byte_count", NUMBER(now.coverage.variable_edges) },
    { "run_time", .print = run_time },
    { "edges_found", NUMBER(now.coverage.edges) },
    { "total_edges", NUMBER(now.coverage.map_edges) },
    { "total_crashes", NUMBER(now.crashes.total) },
    { "total_timeouts", NUMBER(now.hangs.total) },
    { "unconfirmed", NUMBER(now.unconfirmed_crashes) },
    { "executor", .print = executor },
    { "executor_reason", .print = executor_reason },
    { "target_restarts", NUMBER(now.target.restarts) },
    { "policy", .print = policy },
    { "objectives", .print = objectives },
    { "combination", .print = current_combination },
    { "round", NUMBER(now.bandit.round.number) },
    { "visits", NUMBER(now.bandit.visits) },
    { "clamped_visits", NUMBER(now.bandit.clamped_visits) },
    { "pareto_size", NUMBER(now.queue.pareto) },
    { "aims_total", NUMBER(now.aims_total) },
    { "aims_reached", NUMBER(now.aims_reached) },
    { "nic_runs", NUMBER(now.nic.starts) },
    { "nic_execs", NUMBER(now.nic.runs) },
    { "nic_finds", NUMBER(now.nic.finds) },
    { "nic_front", NUMBER(now.nic.front_entries) },
    { "stage_execs", .print = stage_runs },
    { "stage_finds", .print = stage_finds },
    { "stage_ms", .print = stage_times },
};

static void print_key(const char *key, FILE *out)
{
    fprintf(out, "%-17s : ", key);
}

static void print_number(const char *key, uint64_t number, FILE *out)
{
    print_key(key, out);
    fprintf(out, "%" PRIu64 "\n", number);
}

static void print_value(const struct stat_row *row, const struct status *status, FILE *out)
{
    if (row->print)
        row->print(status, out);
    else if (row->constant)
        fputs(row->constant, out);
    else
        fprintf(out, "%" PRIu64, *(const uint64_t *)((const char *)status + row->offset));
}

static void print_row(const struct stat_row *row, const char *key, const struct status *status,
                      FILE *out)
{
    print_key(key, out);
    print_value(row, status, out);
    fputc('\n', out);
}

void stats_file_print_value(const struct status *status, const char *key, FILE *out)
{
    for (const struct stat_row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (strcmp(key, row->aflpp_key ? row->aflpp_key : row->key) == 0)
            print_value(row, status, out);
}

void stats_file_print(const struct status *status, FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        print_row(&rows[i], rows[i].key, status, out);
    for (unsigned i = 0; i < objective_count(); i++)
        if (status_shows(status, i))
            print_number(status_record_key(i).text, status_record(status, i), out);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].aflpp_key)
            print_row(&rows[i], rows[i].aflpp_key, status, out);
}

bool stats_file_write(const struct status *status, struct error *err)
{
    struct text_stream stream;
    text_stream_begin(&stream);
    stats_file_print(status, stream.out);
    char *text = text_stream_end(&stream);
    char *path = path_join(status->folder, "fuzzer_stats");
    bool ok = file_write(path, text, stream.size, err);
    free(path);
    free(text);
    return ok;
}
