#include "report/summary.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/result_file.h"
#include "corpus/instances.h"
#include "corpus/layout.h"
#include "corpus/stats_reader.h"
#include "report/aim_summary.h"

static void write_figures(struct json *json, const struct name_list *instances)
{
    uint64_t seconds = 0, runs = 0, edges = 0, queue = 0;
    json_begin_list(json, "instances");
    for (size_t i = 0; i < instances->count; i++) {
        char *stats = stats_read_or_empty(instances->names[i]);
        seconds = MAX(seconds, stats_number(stats, "run_time"));
        runs += stats_number(stats, "execs_done");
        edges = MAX(edges, stats_number(stats, "edges_found"));
        queue = MAX(queue, stats_number(stats, "paths_total"));
        json_text(json, NULL, instances->names[i]);
        free(stats);
    }
    json_end_list(json);
    json_integer(json, "seconds", seconds);
    json_integer(json, "runs", runs);
    json_integer(json, "edges", edges);
    json_integer(json, "queue", queue);
}

static void write_findings(struct json *json, const struct name_list *instances, const char *kind)
{
    struct name_list paths = { 0 };
    for (size_t i = 0; i < instances->count; i++)
        instances_list_files(instances->names[i], kind, &paths);
    json_texts(json, kind, paths.names, paths.count);
    name_list_free(&paths);
}

static void write_aims(struct json *json, const struct name_list *instances)
{
    struct aim_summary aims = aim_summary_of(instances);
    json_integer(json, "aims_total", aims.total);
    json_integer(json, "aims_reached", aims.reached.count);
    json_texts(json, "aims_unsure", aims.unsure.names, aims.unsure.count);
    json_texts(json, "aims_missed", aims.missed.names, aims.missed.count);
    aim_summary_free(&aims);
}

static void write_summary(struct json *json, const struct name_list *instances, int status,
                          const struct error *err)
{
    static const char *const kinds[] = { FINDING_FOLDERS };
    json_begin_object(json, NULL);
    json_integer(json, "version", 1);
    json_integer(json, "exit_status", (uint64_t)status);
    json_text(json, "error", status == EXIT_FAILURE ? err->headline : NULL);
    json_text(json, "error_cause", status == EXIT_FAILURE ? err->cause : NULL);
    write_figures(json, instances);
    write_aims(json, instances);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        write_findings(json, instances, kinds[i]);
    json_end_object(json);
}

int summary_write(const struct settings *settings, const struct name_list *instances, int status,
                  struct error *err)
{
    if (!settings->summary_path)
        return status;
    struct text_stream stream;
    text_stream_begin(&stream);
    write_summary(&(struct json){ .out = stream.out }, instances, status, err);
    char *text = text_stream_end(&stream);

    /* The campaign's own error is the one to report. */
    struct error later;
    struct error *own = status == EXIT_FAILURE ? &later : err;
    char *folder = path_parent(settings->summary_path);
    bool ok =
        folder_create(folder, own) && write_result(settings->summary_path, text, stream.size, own);
    free(folder);
    free(text);
    return ok ? status : EXIT_FAILURE;
}
