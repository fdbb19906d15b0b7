#include "tools/triage/triage.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "config.h"
#include "corpus/instances.h"
#include "corpus/stats_reader.h"
#include "corpus/table.h"
#include "tools/triage/minimise.h"

/* The first row of plot_data outlasts a resume, where it is in Unix time. */
static uint64_t started_unix(const char *instance)
{
    struct table plot = table_of_instance(instance, "plot_data");
    char *stats = stats_read_or_empty(instance);
    uint64_t started = stats_number(stats, "start_time");

    double first = plot.rows > 0 ? table_cell(&plot, 0, table_column(&plot, "unix_time")) : 0;
    if (first > 0 && first < (double)started)
        started = (uint64_t)first;
    table_free(&plot);
    free(stats);
    return started;
}

static void find_files(struct triage *triage, struct name_list *files)
{
    const struct name_list *instances = &triage->setup.instances;
    for (size_t i = 0; i < instances->count; i++) {
        instances_list_files(instances->names[i], "crashes", files);
        instances_list_files(instances->names[i], "unconfirmed", files);
        uint64_t started = started_unix(instances->names[i]);
        if (started && (!triage->campaign_started_unix || started < triage->campaign_started_unix))
            triage->campaign_started_unix = started;
    }
    triage->file_count = files->count;
}

/* Adds the file to the bugs, or to those that have not repeated. */
static bool examine(struct triage *triage, struct bench *bench, size_t build, const char *path,
                    struct error *err)
{
    struct error unreadable;
    struct stat status = { 0 };
    struct specimen specimen = { .build = build };
    uint8_t *input = file_read(path, RUN_MAX_INPUT_BYTES, &specimen.size, &unreadable);
    const char *reason = input ? "ran to its end" : unreadable.cause;

    bool was_read = input != NULL;
    bool ok = true;
    for (unsigned attempt = 0; input && ok && !*specimen.crash.kind && attempt < TRIAGE_ATTEMPTS;
         attempt++)
        ok = bench_run(bench, input, specimen.size, &specimen.crash, err);
    free(input);
    if (!*specimen.crash.kind) {
        name_list_add(&triage->not_repeated, path);
        name_list_add(&triage->reasons, was_read && bench->last_timed_out ? "timed out" : reason);
        return ok;
    }
    stat(path, &status);
    specimen.path = text_copy(path);
    specimen.found_unix = (uint64_t)status.st_mtime;
    bugs_add(&triage->bugs, specimen);
    return ok;
}

static bool try_build(struct triage *triage, struct lab *lab, size_t build,
                      const struct name_list *files, struct error *err)
{
    struct progress progress = progress_start(false);
    struct bench bench;
    log_step("Running %zu file(s) through %s", files->count, triage->setup.builds[build].items[0]);
    bool ok = bench_start(&bench, lab, build, 0, err);
    for (size_t i = 0; ok && i < files->count; i++) {
        progress_show(&progress, "Ran %zu of %zu", i, files->count);
        ok = examine(triage, &bench, build, files->names[i], err);
    }
    progress_clear(&progress);
    bench_stop(&bench);
    return ok;
}

/* Each build gets the files that have crashed none before it. Frees the list. */
static bool try_builds(struct triage *triage, struct lab *lab, struct name_list pending,
                       struct error *err)
{
    bool ok = try_build(triage, lab, 0, &pending, err);
    for (size_t i = 1; ok && i < triage->setup.build_count && triage->not_repeated.count > 0; i++) {
        name_list_free(&pending);
        pending = triage->not_repeated;
        triage->not_repeated = (struct name_list){ 0 };
        name_list_free(&triage->reasons);
        ok = try_build(triage, lab, i, &pending, err);
    }
    name_list_free(&pending);
    return ok;
}

static bool minimise_all(struct triage *triage, struct lab *lab, double seconds, struct error *err)
{
    struct bugs *bugs = &triage->bugs;
    if (!folder_create(triage->setup.bug_folder, err) && bugs->count > 0)
        return error_remedy(err, "name a folder that you may write to with --bugs");
    struct progress progress = progress_start(false);
    bool ok = true;
    for (size_t i = 0; ok && i < bugs->count; i++) {
        progress_show(&progress, "Minimising bug %zu of %zu", i + 1, bugs->count);
        ok = minimise_bug(lab, bugs, &bugs->items[i], seconds, err);
    }
    progress_clear(&progress);
    return ok;
}

bool triage_run(struct triage *triage, const struct triage_options *options, struct error *err)
{
    *triage = (struct triage){ .bugs.depth = options->depth };
    stop_catch_signals();
    if (!setup_read(&triage->setup, options, err))
        return false;
    struct name_list files = { 0 };
    find_files(triage, &files);
    if (files.count == 0)
        return minimise_all(triage, NULL, 0, err);

    struct lab lab = { 0 };
    bool ok = setup_knows_program(&triage->setup, err) &&
              lab_open(&lab, &triage->setup, options->timeout.ms, err);
    if (ok)
        ok = try_builds(triage, &lab, files, err);
    else
        name_list_free(&files);
    bugs_sort_out(&triage->bugs);
    ok = ok && minimise_all(triage, &lab, options->minimise_seconds, err);
    lab_close(&lab);
    return ok;
}

void triage_free(struct triage *triage)
{
    bugs_free(&triage->bugs);
    name_list_free(&triage->not_repeated);
    name_list_free(&triage->reasons);
    setup_free(&triage->setup);
}
