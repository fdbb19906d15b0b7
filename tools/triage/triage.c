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
#include "tools/table.h"
#include "tools/triage/minimise.h"

/* The first row of plot_data outlasts a resume, where it is in Unix time. */
static uint64_t started_unix(const char *instance)
{
    struct error ignored;
    struct table plot = table_of_instance(instance, "plot_data");
    char *stats = stats_read(instance, &ignored);
    uint64_t started = stats ? stats_number(stats, "start_time") : 0;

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

/* Adds the file to the bugs or to the rest. */
static bool examine(struct triage *triage, struct bench *bench, size_t build, const char *path,
                    struct name_list *rest, struct error *err)
{
    struct error unreadable;
    struct stat status = { 0 };
    struct specimen specimen = { .build = build };
    uint8_t *input = file_read(path, RUN_MAX_INPUT_BYTES, &specimen.size, &unreadable);
    if (!input)
        log_warning("%s", unreadable.cause);

    bool ok = true;
    for (unsigned attempt = 0; input && ok && !*specimen.crash.kind && attempt < TRIAGE_ATTEMPTS;
         attempt++)
        ok = bench_run(bench, input, specimen.size, &specimen.crash, err);
    free(input);
    if (!*specimen.crash.kind) {
        name_list_add(rest, path);
        return ok;
    }
    stat(path, &status);
    specimen.path = text_copy(path);
    specimen.found_unix = (uint64_t)status.st_mtime;
    bugs_add(&triage->bugs, specimen);
    return ok;
}

/* Leaves in not_repeated those that do not crash this build either. */
static bool try_build(struct triage *triage, struct lab *lab, size_t build, struct error *err)
{
    struct name_list files = triage->not_repeated;
    struct progress progress = progress_start(false);
    struct bench bench;
    triage->not_repeated = (struct name_list){ 0 };
    log_step("Running %zu file(s) through %s", files.count, triage->setup.builds.names[build]);
    bool ok = bench_start(&bench, lab, build, 0, err);
    for (size_t i = 0; ok && i < files.count; i++) {
        progress_show(&progress, "Ran %zu of %zu", i, files.count);
        ok = examine(triage, &bench, build, files.names[i], &triage->not_repeated, err);
    }
    progress_clear(&progress);
    bench_stop(&bench);
    name_list_free(&files);
    return ok;
}

static bool minimise_all(struct triage *triage, struct lab *lab, double seconds, struct error *err)
{
    struct bugs *bugs = &triage->bugs;
    if (bugs->count > 0 && !folder_create(triage->setup.bug_folder, err))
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
    find_files(triage, &triage->not_repeated);
    if (triage->file_count == 0)
        return true;
    if (!setup_knows_program(&triage->setup, err))
        return false;

    struct lab lab;
    bool ok = lab_open(&lab, &triage->setup, options->timeout.ms, err);
    for (size_t i = 0; ok && i < triage->setup.builds.count && triage->not_repeated.count > 0; i++)
        ok = try_build(triage, &lab, i, err);
    bugs_sort_out(&triage->bugs);
    ok = ok && minimise_all(triage, &lab, options->minimise_seconds, err);
    lab_close(&lab);
    return ok;
}

void triage_free(struct triage *triage)
{
    bugs_free(&triage->bugs);
    name_list_free(&triage->not_repeated);
    setup_free(&triage->setup);
}
