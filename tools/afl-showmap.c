/* afl-showmap: writes the edges that one run takes, or those of every input of a corpus. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "tools/reduce/map_file.h"
#include "tools/running/command_line.h"
#include "tools/running/replay.h"
#include "tools/running/user_files.h"

enum { EXIT_TIMEOUT = 1, EXIT_CRASH = 2 };

struct settings {
    struct target_config target;
    struct timeout_option timeout;
    struct corpus_source corpus;
    const char *at_file;
    bool merge, quiet, ignore_counts, binary, tuples, counters;
    bool crashes_only, allow_any;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'o', .arg = "path", FIELD(corpus.output, parse_path), .required = true,
      .help = "Write the map to this file, or to standard output for -. With -i or -I, and "
              "without -C, write a map for each input into this folder." },
    { .flag = 'i', .arg = "dir", FIELD(corpus.folder, parse_path),
      .help = "Run every input in this folder. Without -i or -I the program runs once, on "
              "this command's standard input." },
    { .flag = 'I', .arg = "file", FIELD(corpus.list_file, parse_path),
      .help = "Run every input that this file names, one on each line." },
    { .flag = 'C', FIELD(merge, parse_switch),
      .help = "With -i or -I, write one map of all that the inputs reach." },
    { .flag = 'A', .arg = "file", FIELD(at_file, parse_path),
      .help = "In a single run, let @@ stand for this file." },
    { .flag = 'H', .arg = "file", FIELD(target.input_path, parse_path),
      .help = "The same as -f. In a single run both are the same as -A." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "End a run after this long. The default is none, or 1000 with -i or -I." },
    { .flag = 'q', FIELD(quiet, parse_switch),
      .help = "Hide messages and the program's output." },
    { .flag = 'e', FIELD(ignore_counts, parse_switch),
      .help = "Show edges only, without hit counts." },
    { .flag = 'b', FIELD(binary, parse_switch),
      .help = "Write the map as one byte for each edge." },
    { .flag = 'Z', FIELD(tuples, parse_switch),
      .help = "Write the format of AFL's afl-cmin: nothing for a crash or a timeout. Implies -q." },
    { .flag = 'c', FIELD(target.allow_core_dumps, parse_switch),
      .help = "Let the program dump core." },
    { .name = "counters", FIELD(counters, parse_switch),
      .help = "End standard error with the run's work, stack_bytes and cmp_bytes. With -i or -I, "
              "print a line for each input, with its name and outcome in front." },
    { .env = "AFL_CMIN_CRASHES_ONLY", FIELD(crashes_only, parse_switch),
      .help = "With -Z, write the maps of crashes only." },
    { .env = "AFL_CMIN_ALLOW_ANY", FIELD(allow_any, parse_switch),
      .help = "With -Z, write the maps of crashes too." },
    { .flag = 'r', .refusal = "leave it out: hit counts are recorded only as buckets" },
    { .flag = 's', .refusal = "leave it out: hit counts are recorded only as buckets" },
};
/* clang-format on */

static bool write_map(const struct settings *settings, const struct replay *replay,
                      const char *path, struct trace edges, struct error *err)
{
    struct map_style style = {
        .format = settings->binary   ? MAP_BINARY
                  : settings->tuples ? MAP_TUPLES
                                     : MAP_TEXT,
        .ignore_counts = settings->ignore_counts,
        .map_edges = executor_status(replay->executor)->map_edges,
    };
    return map_file_write(path, edges, &style, err);
}

static struct trace edges_to_show(const struct settings *settings, const struct run_result *result)
{
    bool crashed = result->outcome == OUTCOME_CRASH;
    bool is_wanted = result->outcome != OUTCOME_TIMEOUT &&
                     (settings->allow_any || crashed == settings->crashes_only);
    return !settings->tuples || is_wanted ? result->edges : (struct trace){ 0 };
}

static void print_counters(const struct run_result *result)
{
    fprintf(stderr, "work=%" PRIu64 " stack_bytes=%" PRIu64 " cmp_bytes=%" PRIu64 "\n",
            result->counters[COUNTER_WORK], result->counters[COUNTER_STACK_BYTES],
            result->counters[COUNTER_CMP_BYTES]);
}

static bool no_instrumentation(const struct settings *settings, struct error *err)
{
    error_set(err, "No instrumentation detected", "%s recorded no coverage",
              settings->target.argv[0]);
    return error_remedy(err, "check that it starts, and that it was built with afl-clang-fast");
}

/* ---- A single run ---- */

static bool prepare_single_run(struct settings *settings, struct error *err)
{
    struct target_config *target = &settings->target;
    if (settings->merge) {
        error_set(err, "-C needs a corpus", "there is only one run to merge");
        return error_remedy(err, "add -i or -I");
    }
    if (settings->at_file)
        target->input_path = settings->at_file;
    for (char *const *argument = target->argv + 1; *argument; argument++) {
        if (!target->input_path && strstr(*argument, "@@")) {
            error_set(err, "@@ syntax is not supported by this tool", "no file stands for @@");
            return error_remedy(err, "name the file in its place, or add -A FILE or -i FOLDER");
        }
    }
    if (target->executor != EXECUTOR_AUTO && target->executor != EXECUTOR_EXEC)
        log_step("A single run always uses the exec executor; add -i for another");

    /* As in AFL, the program may be a script that starts the instrumented one. */
    target->skip_binary_check = true;
    target->input_is_external = true;
    target->executor = EXECUTOR_EXEC;
    target->show_output |= !settings->quiet;
    return check_result_path(settings->corpus.output, target->argv, err);
}

static int report_single_run(const struct settings *settings, const struct run_result *result)
{
    struct error err;
    if (result->outcome == OUTCOME_TIMEOUT)
        log_step("Program timed out after %u ms", settings->timeout.ms);
    if (result->outcome == OUTCOME_CRASH && result->signal != 0)
        log_step("Program killed by signal %d (%s)", result->signal, strsignal(result->signal));
    if (result->outcome == OUTCOME_CRASH && result->signal == 0)
        log_step("Program exited with status %d, which counts as a crash", result->exit_code);
    if (result->edges.count == 0 && !settings->quiet) {
        no_instrumentation(settings, &err);
        return error_report(&err);
    }
    log_success("Captured %u tuples in '%s'.", result->edges.count, settings->corpus.output);
    return result->outcome == OUTCOME_CRASH     ? EXIT_CRASH
           : result->outcome == OUTCOME_TIMEOUT ? EXIT_TIMEOUT
                                                : EXIT_SUCCESS;
}

static int show_single_run(struct settings *settings)
{
    struct error err;
    struct replay replay = { 0 };
    struct batch batch = { 0 };
    batch_add(&batch, NULL, 0, 0);
    const struct run_result *result = &batch.runs[0].result;

    bool ok = prepare_single_run(settings, &err) &&
              replay_start(&replay, &settings->target, settings->timeout.ms, true, &err) &&
              replay_batch(&replay, &batch, &err) &&
              write_map(settings, &replay, settings->corpus.output, edges_to_show(settings, result),
                        &err);
    replay_stop(&replay);

    int status = ok ? report_single_run(settings, result) : error_report(&err);
    if (ok && settings->counters)
        print_counters(result);
    batch_free(&batch);
    return status;
}

/* ---- A corpus ---- */

struct survey {
    const struct settings *settings;
    struct replay replay;
    struct input_list inputs;
    struct name_list names;
    uint8_t *buckets; /* per edge, all that were reached */
    size_t outcomes[OUTCOME_TIMEOUT + 1];
};

static bool prepare_output(const struct survey *survey, struct error *err)
{
    const struct settings *settings = survey->settings;
    const char *output = settings->corpus.output;
    if (settings->at_file) {
        error_set(err, "-A is for a single run", "with -i or -I, @@ stands for each input");
        return error_remedy(err, "leave it out, or use -f to choose where the input goes");
    }
    for (size_t i = 0; i < survey->inputs.count; i++) {
        char *map = settings->merge ? text_copy(output) : path_join(output, survey->names.names[i]);
        bool is_input = path_same_file(map, survey->inputs.files[i].path);
        free(map);
        if (is_input) {
            error_set(err, "The output is also an input", "a map would replace %s",
                      survey->inputs.files[i].path);
            return error_remedy(err, "give -o another path");
        }
    }
    return settings->merge ? check_result_path(output, settings->target.argv, err)
                           : folder_create(output, err);
}

static bool survey_input(void *context, size_t index, const struct run_result *result,
                         struct error *err)
{
    static const char *const outcome_names[] = { "ok", "crash", "timeout" };
    struct survey *survey = context;
    const struct settings *settings = survey->settings;
    const char *name = survey->names.names[index];

    survey->outcomes[result->outcome]++;
    if (settings->counters) {
        log_write_printable(stderr, name, strlen(name));
        fprintf(stderr, " %s ", outcome_names[result->outcome]);
        print_counters(result);
    }
    struct trace edges = edges_to_show(settings, result);
    for (uint32_t i = 0; i < edges.count; i++)
        survey->buckets[cell_index(edges.cells[i])] |= cell_value(edges.cells[i]);
    if (settings->merge)
        return true;

    char *path = path_join(settings->corpus.output, name);
    bool ok = write_map(settings, &survey->replay, path, edges, err);
    free(path);
    return ok;
}

static bool finish_survey(const struct survey *survey, struct error *err)
{
    const struct settings *settings = survey->settings;
    const struct executor_status *status = executor_status(survey->replay.executor);
    uint32_t *cells = memory_alloc(status->map_edges, sizeof *cells);
    uint32_t count = 0;
    for (uint32_t edge = 0; edge < status->map_edges; edge++)
        if (survey->buckets[edge])
            cells[count++] = edge << 8 | survey->buckets[edge];
    bool ok = !settings->merge || write_map(settings, &survey->replay, settings->corpus.output,
                                            (struct trace){ cells, count }, err);
    free(cells);
    if (!ok)
        return false;
    if (count == 0 && !settings->quiet)
        return no_instrumentation(settings, err);

    log_success("Executor: %s. Crashes: %zu. Timeouts: %zu.", executor_kind_names[status->kind],
                survey->outcomes[OUTCOME_CRASH], survey->outcomes[OUTCOME_TIMEOUT]);
    log_success("A coverage of %u edges out of %u with %zu input files, written to '%s'.", count,
                status->map_edges, survey->inputs.count, settings->corpus.output);
    return true;
}

static int show_corpus(struct settings *settings)
{
    struct error err;
    struct survey survey = { .settings = settings, .buckets = memory_alloc(MAP_MAX_EDGES, 1) };
    uint32_t timeout_ms = settings->timeout.given ? settings->timeout.ms : TOOL_TIMEOUT_MS;
    settings->corpus.scratch_path = settings->target.input_path;

    bool ok = find_corpus(&settings->corpus, &survey.inputs, &err);
    survey.names = flat_names(&survey.inputs);
    ok = ok && prepare_output(&survey, &err) &&
         replay_start(&survey.replay, &settings->target, timeout_ms,
                      settings->quiet || settings->counters, &err);

    /* The maps are to be those that afl-fuzz sees, in a persistent harness too. */
    survey.replay.fresh = false;
    ok = ok && replay_files(&survey.replay, &survey.inputs, survey_input, &survey, &err) &&
         finish_survey(&survey, &err);

    replay_stop(&survey.replay);
    name_list_free(&survey.names);
    input_list_free(&survey.inputs);
    free(survey.buckets);
    return ok ? EXIT_SUCCESS : error_report(&err);
}

int main(int argc, char **argv)
{
    struct settings settings = { 0 };
    const struct option_table own = { "Options", rows, COUNT_OF(rows), &settings };
    const struct command_spec command = {
        .name = "afl-showmap",
        .usage = "-o path [options] -- program [arguments]",
        .summary = "Writes the edges that a program takes. After a single run, the exit status is "
                   "1 for a timeout and 2 for a crash.",
    };
    parse_with_target(command, own, &settings.target, argc, argv);

    settings.quiet |= settings.tuples;
    log_set_quiet(settings.quiet);
    bool has_corpus = settings.corpus.folder || settings.corpus.list_file;
    return has_corpus ? show_corpus(&settings) : show_single_run(&settings);
}
