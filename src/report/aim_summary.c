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
    struct name_list reached = { 0 };
    for (size_t i = 0; i < instances->count; i++)
        read_names(instances->names[i], AIM_REACHED_PREFIX, &known, &reached);
    for (size_t i = 0; i < instances->count; i++)
        read_names(instances->names[i], AIM_MISSED_PREFIX, &known, &summary.missed);
    summary.total = reached.count + summary.missed.count;
    name_list_free(&reached);
    hash_set_free(&known);
    return summary;
}

void aim_summary_log(const struct name_list *instances)
{
    struct aim_summary summary = aim_summary_of(instances);
    const struct name_list *missed = &summary.missed;
    if (summary.total > 0)
        log_success("Aims reached: %zu of %zu.", summary.total - missed->count, summary.total);
    for (size_t i = 0; i < MIN(missed->count, LOGGED_AIMS); i++)
        log_warning("Never reached: %s", missed->names[i]);
    if (missed->count > LOGGED_AIMS)
        log_warning("Never reached: %zu more, which %s/" AIMS_FILE " lists.",
                    missed->count - LOGGED_AIMS, instances->names[0]);
    name_list_free(&summary.missed);
}
