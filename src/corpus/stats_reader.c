#include "corpus/stats_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

static const struct {
    const char *classic;
    const char *aflpp;
} renamed_keys[] = {
    { "paths_total", "corpus_count" }, { "cur_path", "cur_item" },
    { "last_path", "last_find" },      { "unique_crashes", "saved_crashes" },
    { "unique_hangs", "saved_hangs" },
};

char *stats_read(const char *folder, struct error *err)
{
    char *path = path_join(folder, "fuzzer_stats");
    size_t size;
    char *stats = (char *)file_read(path, STATS_FILE_MAX_BYTES, &size, err);
    free(path);
    return stats;
}

char *stats_read_or_empty(const char *folder)
{
    struct error ignored;
    char *stats = stats_read(folder, &ignored);
    return stats ? stats : text_copy("");
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static const char *find_exactly(const char *stats, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = stats; *line; line += strspn(line, "\n")) {
        if (strncmp(line, key, length) == 0 && *skip_blanks(line + length) == ':')
            return skip_blanks(skip_blanks(line + length) + 1);
        line += strcspn(line, "\n");
    }
    return NULL;
}

static const char *find_by_any_name(const char *stats, const char *key)
{
    const char *value = find_exactly(stats, key);
    for (size_t i = 0; !value && i < COUNT_OF(renamed_keys); i++)
        if (strcmp(key, renamed_keys[i].classic) == 0)
            value = find_exactly(stats, renamed_keys[i].aflpp);
    return value;
}

static const char *find_value(const char *stats, const char *key)
{
    const char *value = find_by_any_name(stats, key);
    return value ? value : "";
}

bool stats_has_key(const char *stats, const char *key)
{
    return find_by_any_name(stats, key) != NULL;
}

char *stats_text(const char *stats, const char *key)
{
    const char *value = find_value(stats, key);
    return text_format("%.*s", (int)strcspn(value, "\r\n"), value);
}

bool stats_has_number(const char *stats, const char *key)
{
    return isdigit((unsigned char)*find_value(stats, key));
}

uint64_t stats_number(const char *stats, const char *key)
{
    return stats_has_number(stats, key) ? strtoull(find_value(stats, key), NULL, 10) : 0;
}

uint64_t stats_run_seconds(const char *stats)
{
    uint64_t run_time = stats_number(stats, "run_time");
    uint64_t start = stats_number(stats, "start_time");
    uint64_t end = stats_number(stats, "last_update");
    return run_time > 0 || end < start ? run_time : end - start;
}
