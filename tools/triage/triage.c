#include "tools/triage/triage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "config.h"
#include "corpus/instances.h"
#include "corpus/stats_reader.h"
#include "corpus/table.h"
#include "report/words.h"
#include "tools/triage/hangs.h"
#include "tools/triage/minimise.h"
#include "tools/triage/ticket.h"

#define TIMED_OUT "timed out"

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

/* Files of one origin, on their way through the builds. */
struct pile {
    const char *name; /* of one such file, for the log */
    bool may_hang;
    bool is_of_hangs;
    struct hang_places places;
    struct name_list files;   /* those that have failed in no build so far */
    struct name_list reasons; /* for each, what happened instead */
};

static void pile_free(struct pile *pile)
{
    free(pile->places.items);
    name_list_free(&pile->files);
    name_list_free(&pile->reasons);
}

static void find_files(struct triage *triage, struct pile *crashes, struct pile *hangs)
{
    const struct name_list *instances = &triage->setup.instances;
    for (size_t i = 0; i < instances->count; i++) {
        instances_list_files(instances->names[i], "crashes", &crashes->files);
        instances_list_files(instances->names[i], "unconfirmed", &crashes->files);
        instances_list_files(instances->names[i], "hangs", &hangs->files);
        uint64_t started = started_unix(instances->names[i]);
        if (started && (!triage->campaign_started_unix || started < triage->campaign_started_unix))
            triage->campaign_started_unix = started;
    }
}

/* Takes over the crashes. */
static void add_specimens(struct bugs *bugs, struct specimen specimen, const char *path,
                          struct crashes *crashes)
{
    struct stat status = { 0 };
    stat(path, &status);
    specimen.found_unix = (uint64_t)status.st_mtime;
    for (size_t i = 0; i < crashes->count; i++) {
        specimen.path = text_copy(path);
        specimen.crash = crashes->items[i];
        bugs_add(bugs, specimen);
    }
    free(crashes->items);
}

/* Adds the file to the bugs, or to the pile. A crash file that times out goes on to the next build.
 */
static bool examine(struct bugs *bugs, struct bench *bench, const char *path, struct pile *pile,
                    struct error *err)
{
    struct error unreadable;
    struct specimen specimen = { .build = bench->build, .is_of_hangs = pile->is_of_hangs };
    struct crashes crashes = { 0 };
    uint8_t *input = file_read(path, RUN_MAX_INPUT_BYTES, &specimen.size, &unreadable);
    const char *reason = input ? "ran to its end" : unreadable.cause;

    bool was_read = input != NULL;
    bool ok = true;
    for (unsigned tries = 0; input && ok && crashes.count == 0 && tries < TRIAGE_ATTEMPTS;
         tries++) {
        ok = pile->may_hang ? hangs_run(&pile->places, bench, input, specimen.size, &crashes,
                                        &specimen.is_cut_short, err)
                            : bench_run(bench, input, specimen.size, bench->lab->setup->timeout_ms,
                                        &crashes, err);
        if (!pile->may_hang && crashes.count > 0 && crash_family(crashes.items) == FAMILY_HANG) {
            reason = TIMED_OUT;
            crashes_free(&crashes);
        }
    }
    free(input);
    if (crashes.count == 0) {
        struct words quick =
            words_format("ended after %" PRIu64 " ms", bench->last_duration_ns / NS_PER_MS);
        name_list_add(&pile->files, path);
        name_list_add(&pile->reasons, was_read && pile->may_hang ? quick.text : reason);
    }
    add_specimens(bugs, specimen, path, &crashes);
    return ok;
}

static bool try_build(struct triage *triage, struct bench *bench, struct pile *pile,
                      struct error *err)
{
    struct name_list files = pile->files;
    pile->files = (struct name_list){ 0 };
    name_list_free(&pile->reasons);

    struct progress progress = progress_start(false);
    log_step("Running %zu %s(s) through %s", files.count, pile->name,
             triage->setup.builds[bench->build].items[0]);
    bool ok = bench_start(bench, err);
    if (ok && pile->may_hang && !pile->is_of_hangs)
        known_note_build(&triage->known, executor_status(bench->replay.executor));
    for (size_t i = 0; ok && i < files.count; i++) {
        progress_show(&progress, "Ran %zu of %zu", i, files.count);
        ok = examine(&triage->bugs, bench, files.names[i], pile, err);
    }
    progress_clear(&progress);
    bench_stop(bench);
    name_list_free(&files);
    return ok;
}

/* Each build gets the files that have failed in none before it. */
static bool try_builds(struct triage *triage, struct lab *lab, struct pile *pile, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < triage->setup.build_count && pile->files.count > 0; i++)
        ok = try_build(triage, &(struct bench){ .lab = lab, .build = i }, pile, err);
    return ok;
}

static bool try_campaigns_files(struct triage *triage, struct lab *lab, struct pile *pile,
                                struct error *err)
{
    struct tally *tally = pile->is_of_hangs ? &triage->hangs : &triage->crashes;
    tally->file_count = pile->files.count;
    bool ok = try_builds(triage, lab, pile, err);
    for (size_t i = 0; i < pile->reasons.count; i++) {
        name_list_add(&tally->not_repeated, pile->files.names[i]);
        name_list_add(&tally->reasons, pile->reasons.names[i]);
    }
    return ok;
}

/* With the crash files that now time out. */
static bool try_hangs(struct triage *triage, struct lab *lab, struct pile *pile, struct error *err)
{
    const struct tally *crashes = &triage->crashes;
    for (size_t i = 0; i < crashes->reasons.count; i++)
        if (strcmp(crashes->reasons.names[i], TIMED_OUT) == 0)
            name_list_add(&pile->files, crashes->not_repeated.names[i]);
    return try_campaigns_files(triage, lab, pile, err);
}

static bool try_known_inputs(struct triage *triage, struct lab *lab, struct error *err)
{
    struct pile pile = { .name = "known input", .may_hang = true };
    for (size_t i = 0; i < triage->known.count; i++)
        name_list_add(&pile.files, triage->known.items[i].input);
    bool ok = try_builds(triage, lab, &pile, err);
    pile_free(&pile);
    return ok;
}

/* A known bug has brought a minimised input with it. */
static bool write_tickets(struct triage *triage, struct lab *lab, double seconds, struct error *err)
{
    struct bugs *bugs = &triage->bugs;
    if (!folder_create(triage->setup.bug_folder, err) && bugs->count > 0)
        return error_remedy(err, "name a folder that you may write to with --bugs");
    if (!folder_create(triage->setup.ticket_folder, err) && bugs->count > 0)
        return error_remedy(err, "name a folder that you may write to with --tickets");
    struct progress progress = progress_start(false);
    bool ok = true;
    for (size_t i = 0; ok && i < bugs->count; i++) {
        struct bug *bug = &bugs->items[i];
        progress_show(&progress, "Minimising bug %zu of %zu", i + 1, bugs->count);
        ok = minimise_bug(lab, bugs, bug, bug->is_known ? 0 : seconds, err) &&
             ticket_write(bug, lab, &triage->identities, err);
    }
    progress_clear(&progress);
    return ok;
}

static bool sort_into_bugs(struct triage *triage, struct lab *lab,
                           const struct triage_options *options, struct error *err)
{
    struct pile crashes = { .name = "file" };
    struct pile hangs = { .name = "hang", .may_hang = true, .is_of_hangs = true };
    find_files(triage, &crashes, &hangs);
    if (options->skips_hangs)
        name_list_free(&hangs.files);

    bool needs_program = crashes.files.count + triage->known.count > 0;
    bool ok = (!needs_program && hangs.files.count == 0) ||
              (setup_knows_program(&triage->setup, err) && lab_open(lab, &triage->setup, err) &&
               try_campaigns_files(triage, lab, &crashes, err) &&
               (options->skips_hangs || try_hangs(triage, lab, &hangs, err)) &&
               try_known_inputs(triage, lab, err));
    if (!ok && !needs_program && !options->needs_hangs && !stop_requested()) {
        log_warning("The hangs are not sorted into bugs: %s", err->cause);
        ok = true;
    }
    pile_free(&crashes);
    pile_free(&hangs);
    if (ok) {
        bugs_sort_out(&triage->bugs);
        known_match(&triage->known, &triage->bugs);
    }
    return ok;
}

bool triage_run(struct triage *triage, const struct triage_options *options, struct error *err)
{
    *triage = (struct triage){ .bugs.grouping.depth = options->depth };
    stop_catch_signals();
    struct lab lab = { 0 };
    bool ok = (!options->known_folder || known_read(&triage->known, options->known_folder, err)) &&
              setup_read(&triage->setup, options, err) &&
              sort_into_bugs(triage, &lab, options, err) &&
              write_tickets(triage, &lab, options->minimise_seconds, err);
    lab_close(&lab);
    return ok;
}

static void tally_free(struct tally *tally)
{
    name_list_free(&tally->not_repeated);
    name_list_free(&tally->reasons);
}

void triage_free(struct triage *triage)
{
    bugs_free(&triage->bugs);
    known_free(&triage->known);
    identities_free(&triage->identities);
    tally_free(&triage->crashes);
    tally_free(&triage->hangs);
    setup_free(&triage->setup);
}
