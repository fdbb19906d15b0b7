#include "corpus/earlier_run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config.h"
#include "corpus/layout.h"
#include "corpus/stats_reader.h"
#include "executor/target_config.h"

struct earlier_run earlier_run_read(const char *folder)
{
    char *path = path_join(folder, "fuzzer_stats");
    struct earlier_run run = { .has_stats = path_exists(path) };
    free(path);
    struct error ignored;
    char *stats = stats_read(folder, &ignored);
    if (!stats)
        return run;

    uint64_t start = stats_number(stats, "start_time");
    uint64_t end = stats_number(stats, "last_update");
    run.has_duration =
        stats_has_number(stats, "start_time") && stats_has_number(stats, "last_update");
    run.seconds = run.has_duration && end > start ? end - start : 0;
    /* This one also counts the time before a resume. */
    run.seconds = MAX(run.seconds, stats_number(stats, "run_time"));

    uint64_t timeout_ms = stats_number(stats, "exec_timeout");
    if (timeout_ms >= TIMEOUT_OPTION_MIN_MS && timeout_ms <= INT32_MAX)
        run.timeout_ms = (uint32_t)timeout_ms;
    run.entry_id = (uint32_t)stats_number(stats, "cur_path");
    free(stats);
    return run;
}

/* A folder that is not there is empty. */
static bool list_if_present(const char *folder, struct name_list *list, struct error *err)
{
    return folder_list(folder, list, err) || errno == ENOENT;
}

static bool holds_visible_file(const char *folder, const char *subfolder)
{
    char *path = path_join(folder, subfolder);
    struct name_list list;
    struct error ignored;
    /* What cannot be listed may hold anything, and must not be cleared as if it were empty. */
    bool found = !folder_list(path, &list, &ignored) && errno != ENOENT && errno != ENOTDIR;
    for (size_t i = 0; i < list.count && !found; i++)
        found = list.names[i][0] != '.';
    name_list_free(&list);
    free(path);
    return found;
}

bool earlier_run_has_queue(const char *folder)
{
    return holds_visible_file(folder, "queue") || holds_visible_file(folder, INTERRUPTED_RESUME);
}

static bool delete_file(const char *folder, const char *name, struct error *err)
{
    char *path = path_join(folder, name);
    bool deleted = path_is_folder(path) || file_remove(path, err);
    free(path);
    return deleted;
}

static bool delete_by_prefix(const char *folder, const char *subfolder, const char *prefix,
                             struct error *err)
{
    char *path = path_join(folder, subfolder);
    struct name_list list;
    bool ok = list_if_present(path, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        if (starts_with(list.names[i], prefix))
            ok = delete_file(path, list.names[i], err);
    }
    name_list_free(&list);
    free(path);
    return ok;
}

static void delete_folder_if_empty(const char *folder, const char *subfolder)
{
    char *path = path_join(folder, subfolder);
    rmdir(path);
    free(path);
}

bool earlier_run_drop_markers(const char *queue_folder, struct error *err)
{
    static const char *const folders[] = { QUEUE_STATE_FOLDERS };
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *prefix = strcmp(folders[i], SAVED_TOKENS) == 0 ? "auto_" : "id:";
        if (!delete_by_prefix(queue_folder, folders[i], prefix, err))
            return false;
        delete_folder_if_empty(queue_folder, folders[i]);
    }
    delete_folder_if_empty(queue_folder, ".state");
    rmdir(queue_folder);
    return true;
}

static bool delete_queue(const char *folder, const char *subfolder, struct error *err)
{
    char *path = path_join(folder, subfolder);
    bool ok =
        delete_by_prefix(folder, subfolder, "id:", err) && earlier_run_drop_markers(path, err);
    free(path);
    return ok;
}

/* The path with the local time added, in AFL's form, and a number if that is taken too. */
static char *unused_dated_path(const char *path)
{
    time_t now = time(NULL);
    struct tm local = { 0 };
    char date[64];
    localtime_r(&now, &local);
    strftime(date, sizeof date, "%Y-%m-%d-%H:%M:%S", &local);

    char *dated = text_format("%s.%s", path, date);
    for (unsigned number = 2; path_exists(dated); number++) {
        free(dated);
        dated = text_format("%s.%s.%u", path, date, number);
    }
    return dated;
}

static bool move_file(const char *from_folder, const char *to_folder, const char *name,
                      struct error *err)
{
    char *from = path_join(from_folder, name);
    char *to = path_join(to_folder, name);
    bool moved =
        rename(from, to) == 0 || (file_link_or_copy(from, to, err) && file_remove(from, err));
    free(from);
    free(to);
    return moved;
}

/* File by file, since the folder may be a mount point or hold the user's notes. */
static bool set_aside(const char *folder, const char *subfolder, struct error *err)
{
    char *path = path_join(folder, subfolder);
    char *dated = unused_dated_path(path);
    struct name_list list;
    size_t moved = 0;
    bool ok = list_if_present(path, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        bool is_finding = starts_with(list.names[i], "id:");
        if (is_finding || starts_with(list.names[i], SEQUENCE_PREFIX) ||
            starts_with(list.names[i], REPORT_PREFIX) || strcmp(list.names[i], CRASH_README) == 0)
            ok = folder_create(dated, err) && move_file(path, dated, list.names[i], err);
        moved += is_finding;
    }
    if (ok && moved > 0)
        log_warning("Moved the %zu file(s) of an earlier run from %s to %s", moved, path, dated);
    name_list_free(&list);
    free(dated);
    free(path);
    return ok;
}

bool earlier_run_may_clear(const char *folder, struct error *err)
{
    static const char headline[] = "At-risk data found";
    struct earlier_run run = earlier_run_read(folder);
    if (run.has_stats && !run.has_duration)
        error_set(err, headline,
                  "%s holds an earlier run, and its fuzzer_stats does not say how long that was",
                  folder);
    else if (run.seconds > OVERWRITE_MAX_SECONDS)
        error_set(err, headline, "%s holds the results of %" PRIu64 " minutes of fuzzing", folder,
                  run.seconds / 60);
    else
        return true;
    return error_remedy(err, "resume it with -i -, give -o another folder, or delete this one");
}

bool earlier_run_clear(const char *folder, struct error *err)
{
    static const char *const findings[] = { FINDING_FOLDERS, REPORTS_FOLDER };
    /* fuzz_bitmap stays until the new run replaces it, as -B may name it. */
    static const char *const files[] = {
        STATE_FILE,     ".cur_input", "plot_data", "rounds.csv",
        OPERATORS_FILE, FRONT_FILE,   AIMS_FILE,   "fuzzer_stats"
    };
    bool ok = earlier_run_may_clear(folder, err);
    for (size_t i = 0; ok && i < COUNT_OF(findings); i++)
        ok = set_aside(folder, findings[i], err);
    for (size_t i = 0; ok && i < COUNT_OF(files); i++)
        ok = delete_file(folder, files[i], err);
    return ok && delete_by_prefix(folder, "", TEMPORARY_PREFIX, err) &&
           delete_by_prefix(folder, ".synced", "", err) &&
           delete_by_prefix(folder, "pareto", "id:", err) &&
           delete_queue(folder, INTERRUPTED_RESUME, err) && delete_queue(folder, "queue", err);
}

/* The plot_data of AFL++ counts time from its start and has more columns, so ours cannot follow. */
bool earlier_run_continue(const char *folder, struct error *err)
{
    char *path = path_join(folder, "plot_data");
    char header[64] = "";
    FILE *file = fopen(path, "re");
    bool is_foreign = file && fgets(header, sizeof header, file) && strstr(header, "relative_time");
    if (file)
        fclose(file);

    bool ok = true;
    if (is_foreign) {
        char *dated = unused_dated_path(path);
        ok = rename(path, dated) == 0 ||
             error_from_errno(err, "Unable to resume", "rename %s to %s", path, dated);
        free(dated);
    }
    free(path);
    return ok && delete_by_prefix(folder, "", TEMPORARY_PREFIX, err);
}
