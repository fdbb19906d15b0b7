/* afl-cmin: keeps few and small inputs that reach all that a corpus reaches. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "tools/reduce/best_entries.h"
#include "tools/reduce/cover.h"
#include "tools/reduce/kept_folder.h"
#include "tools/reduce/map_file.h"
#include "tools/running/command_line.h"
#include "tools/running/replay.h"
#include "tools/running/user_files.h"

struct settings {
    struct target_config target;
    struct timeout_option timeout;
    struct corpus_source corpus;
    bool ignore_counts, crashes_only, allow_any, keep_records, keep_traces;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'i', .arg = "dir", FIELD(corpus.folder, parse_path), .required = true,
      .help = "The corpus, with its sub-folders. A campaign's folder stands for its queue." },
    { .flag = 'o', .arg = "dir", FIELD(corpus.output, parse_path), .required = true,
      .help = "Link or copy the chosen inputs into this folder." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "Drop inputs that run for longer than this. The default is none." },
    { .flag = 'e', FIELD(ignore_counts, parse_switch),
      .help = "Keep every edge, but not every hit count." },
    { .flag = 'C', FIELD(crashes_only, parse_switch),
      .help = "Choose among the inputs that crash, and drop the rest." },
    { .flag = 'A', FIELD(allow_any, parse_switch),
      .help = "Choose among all inputs, even those that crash or time out." },
    { .name = "keep-records", .env = "MOBFUZZ_KEEP_RECORDS", FIELD(keep_records, parse_switch),
      .help = "Also keep the inputs that hold the objectives' records." },
    { .env = "AFL_KEEP_TRACES", FIELD(keep_traces, parse_switch),
      .help = "Write every input's tuples to " TRACES_FOLDER " in the output folder." },
    { .flag = 'T', .arg = "tasks", .notice = "inputs run in batches, on one core" },
};
/* clang-format on */

struct selection {
    const struct settings *settings;
    struct replay replay;
    struct input_list inputs; /* the smallest first */
    struct name_list names;
    char *traces_folder; /* NULL unless traces are kept */

    struct cover cover;
    struct best_entries best;
    size_t dropped[OUTCOME_TIMEOUT + 1];
};

static bool check_apart(const struct input_list *inputs, const char *output, struct error *err)
{
    for (size_t i = 0; i < inputs->count; i++) {
        char *real_path = realpath(inputs->files[i].path, NULL);
        char *folder = path_parent(real_path ? real_path : inputs->files[i].path);
        bool is_inside = path_same_file(folder, output);
        free(folder);
        free(real_path);
        if (is_inside) {
            error_set(err, "The output folder holds inputs", "%s lies in %s", inputs->files[i].path,
                      output);
            return error_remedy(err, "give -o a new folder");
        }
    }
    return true;
}

static bool find_inputs(struct selection *selection, struct error *err)
{
    const struct settings *settings = selection->settings;
    const char *output = settings->corpus.output;
    struct input_list *inputs = &selection->inputs;
    if (!kept_folder_check(output, err) || !find_corpus(&settings->corpus, inputs, err) ||
        (path_exists(output) && !check_apart(inputs, output, err)))
        return false;

    input_list_sort_by_size(inputs, 0);
    selection->names = flat_names(inputs);
    if (!settings->keep_traces)
        return true;
    selection->traces_folder = path_join(output, TRACES_FOLDER);
    return folder_create(selection->traces_folder, err);
}

static bool write_trace(const struct selection *selection, size_t index, struct trace edges,
                        struct error *err)
{
    char *path = path_join(selection->traces_folder, selection->names.names[index]);
    bool ok = map_file_write(path, edges, &(struct map_style){ .format = MAP_TUPLES }, err);
    free(path);
    return ok;
}

static bool offer_input(void *context, size_t index, const struct run_result *result,
                        struct error *err)
{
    struct selection *selection = context;
    const struct settings *settings = selection->settings;
    enum outcome wanted = settings->crashes_only ? OUTCOME_CRASH : OUTCOME_OK;
    if (result->outcome != wanted && !settings->allow_any) {
        selection->dropped[result->outcome]++;
        return true;
    }

    uint32_t *cells = memory_copy(result->edges.cells, result->edges.count * sizeof *cells);
    struct trace edges = { cells, result->edges.count };
    for (uint32_t i = 0; settings->ignore_counts && i < edges.count; i++)
        cells[i] = cell_index(cells[i]) << 8 | 1;

    cover_offer(&selection->cover, index, edges);
    if (settings->keep_records && result->outcome != OUTCOME_TIMEOUT)
        best_entries_offer(&selection->best, index, result);
    bool ok = !selection->traces_folder || write_trace(selection, index, edges, err);
    free(cells);
    return ok;
}

static bool run_inputs(struct selection *selection, struct error *err)
{
    const struct settings *settings = selection->settings;
    log_step("Running %zu inputs", selection->inputs.count);
    if (!replay_start(&selection->replay, &settings->target, settings->timeout.ms, false, err) ||
        !replay_files(&selection->replay, &selection->inputs, offer_input, selection, err))
        return false;

    const size_t *dropped = selection->dropped;
    if (dropped[OUTCOME_OK] > 0)
        log_step("Dropped inputs that do not crash: %zu", dropped[OUTCOME_OK]);
    if (dropped[OUTCOME_CRASH] > 0)
        log_warning("Dropped inputs that crash: %zu", dropped[OUTCOME_CRASH]);
    if (dropped[OUTCOME_TIMEOUT] > 0)
        log_warning("Dropped inputs that time out: %zu", dropped[OUTCOME_TIMEOUT]);
    if (settings->keep_records && !executor_status(selection->replay.executor)->has_counters)
        log_warning("The program has no objective counters, so speed is the only record");
    if (selection->cover.tuple_count > 0)
        return true;
    error_set(err, "No traces obtained from test cases", "no usable input reached an edge");
    return error_remedy(err, "check the program's arguments, and the options -C and -t");
}

static bool write_chosen(struct selection *selection, struct error *err)
{
    const char *output = selection->settings->corpus.output;
    bool *keep = memory_alloc(selection->inputs.count, sizeof *keep);
    cover_choose(&selection->cover, keep);
    best_entries_choose(&selection->best, keep);

    size_t kept = 0;
    bool ok = kept_folder_clear(output, err);
    for (size_t i = 0; ok && i < selection->inputs.count; i++) {
        char *path = path_join(output, selection->names.names[i]);
        ok = !keep[i] || file_link_or_copy(selection->inputs.files[i].path, path, err);
        kept += keep[i];
        free(path);
    }
    free(keep);
    if (ok) {
        log_success("Found %zu unique tuples across %zu files.", selection->cover.tuple_count,
                    selection->inputs.count);
        log_success("Narrowed down to %zu files, saved in '%s'.", kept, output);
    }
    return ok;
}

static bool minimise_corpus(const struct settings *settings, struct error *err)
{
    struct selection selection = { .settings = settings };
    bool ok = find_inputs(&selection, err) && run_inputs(&selection, err) &&
              write_chosen(&selection, err);
    replay_stop(&selection.replay);
    best_entries_free(&selection.best);
    cover_free(&selection.cover);
    free(selection.traces_folder);
    name_list_free(&selection.names);
    input_list_free(&selection.inputs);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = { 0 };
    const struct option_table own = { "Options", rows, COUNT_OF(rows), &settings };
    const struct command_spec command = {
        .name = "afl-cmin",
        .usage = "-i dir -o dir [options] -- program [arguments]",
        .summary = "Keeps few and small inputs that reach every edge and hit count of a corpus.",
    };
    struct error err;
    parse_with_target(command, own, &settings.target, argc, argv);

    settings.corpus.scratch_path = settings.target.input_path;
    return minimise_corpus(&settings, &err) ? EXIT_SUCCESS : error_report(&err);
}
