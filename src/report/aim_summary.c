#include "report/aim_summary.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/hash_set.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/text.h"
#include "corpus/layout.h"

#define LOGGED_AIMS 20u

/* Adds to `names` those after the prefix that are not yet known. */
static void read_names(const char *instance, const char *prefix, struct hash_set *known,
                       struct name_list *names)
{
    struct error ignored;
    size_t size;
    char *path = path_join(instance, AIMS_FILE);
    char *text = (char *)file_read(path, STATE_FILE_MAX_BYTES, &size, &ignored);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (!starts_with(line, prefix))
            continue;
        const char *name = line + strlen(prefix);
        uint64_t hash = hash_bytes(name, strlen(name));
        if (!hash_set_has(known, hash))
            name_list_add(names, name);
        hash_set_add(known, hash);
    }
    free(text);
    free(path);
}

struct aim_summary aim_summary_of(const struct name_list *instances)
{
    struct aim_summary summary = { 0 };
    struct hash_set known = { 0 };
    for (size_t i = 0; i < instances->count; i++)
        read_names(instances->names[i], AIM_REACHED_PREFIX, &known, &summary.reached);
    for (size_t i = 0; i < instances->count; i++)
        read_names(instances->names[i], AIM_UNSURE_PREFIX, &known, &summary.unsure);
    for (size_t i = 0; i < instances->count; i++)
        read_names(instances->names[i], AIM_MISSED_PREFIX, &known, &summary.missed);
    summary.total = summary.reached.count + summary.unsure.count + summary.missed.count;
    hash_set_free(&known);
    return summary;
}

void aim_summary_free(struct aim_summary *summary)
{
    name_list_free(&summary->reached);
    name_list_free(&summary->unsure);
    name_list_free(&summary->missed);
}

static void log_names(const char *heading, const struct name_list *names)
{
    for (size_t i = 0; i < MIN(names->count, LOGGED_AIMS); i++)
        log_warning("%s: %s", heading, names->names[i]);
    if (names->count > LOGGED_AIMS)
        log_warning("%s: %zu more, which " AIMS_FILE " lists.", heading,
                    names->count - LOGGED_AIMS);
}

void aim_summary_log(const struct name_list *instances)
{
    struct aim_summary summary = aim_summary_of(instances);
    if (summary.total > 0)
        log_success("Aims reached: %zu of %zu.", summary.reached.count, summary.total);
    log_names("Reached at most by a run that crashed there", &summary.unsure);
    if (summary.unsure.count > 0)
        log_step("A build with MOBFUZZ_ALL_BLOCKS=1 would tell.");
    log_names("Never reached", &summary.missed);
    aim_summary_free(&summary);
}
