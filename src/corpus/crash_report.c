#include "corpus/crash_report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"
#include "corpus/layout.h"
#include "corpus/names.h"

char *crash_report_ending(const struct run_result *run)
{
    if (run->lost_server)
        return text_copy("killed its fork server, or wrote over the fuzzer's shared memory");
    if (run->out_of_memory)
        return text_copy("was killed for passing --resident-limit");
    if (run->signal)
        return text_format("died of signal %d (%s)", run->signal, strsignal(run->signal));
    return text_format("exited with status %d", run->exit_code);
}

/* NULL for a hang, and if the input's name has no id. */
static char *place_of_report(const char *input_place)
{
    uint32_t id;
    if (starts_with(input_place, "hangs/") || !name_read_id(strrchr(input_place, '/') + 1, &id))
        return NULL;
    return text_format(REPORTS_FOLDER "/" REPORT_PREFIX "%06u%s.txt", id,
                       starts_with(input_place, "unconfirmed/") ? "-unconfirmed" : "");
}

bool crash_report_write(const struct output *output, const char *place,
                        const struct run_result *run, struct error *err)
{
    char *ending = crash_report_ending(run);
    struct text_stream report;
    text_stream_begin(&report);
    fprintf(report.out, "On %s\nthe program %s.\n", place, ending);
    if (run->stderr_tail.size > 0) {
        fputs("\nIts stderr ends with:\n", report.out);
        fwrite(run->stderr_tail.bytes, 1, run->stderr_tail.size, report.out);
    }
    char *text = text_stream_end(&report);

    char *folder = path_join(output->path, REPORTS_FOLDER);
    char *own_place = place_of_report(place);
    bool ok = folder_create(folder, err) && output_write(output, own_place, text, report.size, err);
    free(own_place);
    free(folder);
    free(text);
    free(ending);
    return ok;
}

char *crash_report_find(const char *input_path)
{
    char *folder = path_parent(input_path);
    char *instance = path_parent(folder);
    char *place = place_of_report(input_path + strlen(instance) + 1);
    char *path = place ? path_join(instance, place) : NULL;
    free(place);
    free(instance);
    free(folder);
    if (path && path_exists(path))
        return path;
    free(path);
    return NULL;
}
