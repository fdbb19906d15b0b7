#include "tools/triage/known.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/ticket_files.h"
#include "executor/batch.h"

static char *find_input(const char *folder)
{
    struct error ignored;
    struct name_list names;
    char *input = NULL;
    folder_list(folder, &names, &ignored);
    for (size_t i = 0; i < names.count && !input; i++)
        if (starts_with(names.names[i], TICKET_INPUT))
            input = path_join(folder, names.names[i]);
    name_list_free(&names);
    return input ? input : path_join(folder, TICKET_INPUT);
}

/* A fatal signal shows in any build, and these sanitizers are the ones that can be seen in one. */
static bool needs_sanitizer(const char *folder)
{
    struct error ignored;
    size_t size;
    char *path = path_join(folder, TICKET_REPORT);
    char *report = (char *)file_read(path, RUN_MAX_INPUT_BYTES, &size, &ignored);
    struct crash crash = crash_parse(report ? report : "", 0);
    bool needs = *crash.kind && !crash_is_signal(&crash) && !crash.is_recoverable;
    crash_free(&crash);
    free(report);
    free(path);
    return needs;
}

/* One that could not be run would seem fixed. */
static bool add_bug(struct known *known, const char *folder, const char *name, struct error *err)
{
    char *path = path_join(folder, name);
    struct known_bug bug = { .name = text_copy(name), .is_bare = !path_is_folder(path) };
    bug.input = bug.is_bare ? text_copy(path) : find_input(path);
    bug.needs_sanitizer = !bug.is_bare && needs_sanitizer(path);
    free(path);
    known->items = memory_grow(known->items, &known->capacity, known->count + 1, sizeof bug);
    known->items[known->count++] = bug;

    size_t size;
    uint8_t *input = file_read(bug.input, RUN_MAX_INPUT_BYTES, &size, err);
    bool was_read = input != NULL;
    free(input);
    return was_read ||
           error_remedy(err, "--known takes the tickets/ folder of an earlier triage, in "
                             "which each bug's folder has its input");
}

bool known_read(struct known *known, const char *folder, struct error *err)
{
    *known = (struct known){ .was_given = true };
    struct name_list names;
    char *absolute = path_absolute(folder);
    bool ok =
        folder_list(absolute, &names, err) ||
        error_remedy(err, "give --known the tickets/ folder of an earlier triage, or an empty "
                          "folder if no bug is known yet");
    for (size_t i = 0; ok && i < names.count; i++)
        if (*names.names[i] != '.' && !starts_with(names.names[i], "README"))
            ok = add_bug(known, absolute, names.names[i], err);
    name_list_free(&names);
    free(absolute);
    return ok;
}

void known_free(struct known *known)
{
    for (size_t i = 0; i < known->count; i++) {
        free(known->items[i].name);
        free(known->items[i].input);
    }
    free(known->items);
}

static bool has_id(const struct bug *bug, const char *id)
{
    for (size_t i = 0; bug->cycle.count > 0 && i < bug->signatures.count; i++)
        if (strcmp(bug->signatures.items[i].id, id) == 0)
            return true;
    return strcmp(bug->id, id) == 0;
}

static int compare_names(const void *name, const void *item)
{
    return strcmp(name, *(char *const *)item);
}

static bool has_file(const struct bug *bug, const char *path)
{
    return bsearch(path, bug->files.names, bug->files.count, sizeof(char *), compare_names) != NULL;
}

static void recognise(struct bug *bug, struct known_bug *known)
{
    if (!bug->is_known && !known->is_bare)
        snprintf(bug->id, sizeof bug->id, "%s", known->name);
    bug->is_known = true;
    known->is_fixed = false;
}

/* An input that still fails in the same function has the same bug. One that now gets further has
 * found a new one. */
static void match_by_input(struct known_bug *known, struct bugs *bugs)
{
    for (struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
        if (!has_file(bug, known->input))
            continue;
        if (known->is_bare || (known->is_fixed && ids_share_function(bug->id, known->name)))
            recognise(bug, known);
        else
            known->successor = bug;
    }
}

void known_match(struct known *known, struct bugs *bugs, bool had_sanitizer)
{
    for (size_t k = 0; k < known->count; k++) {
        struct known_bug *old = &known->items[k];
        old->is_fixed = true;
        for (size_t i = 0; i < bugs->count && old->is_fixed && !old->is_bare; i++)
            if (has_id(&bugs->items[i], old->name))
                recognise(&bugs->items[i], old);
    }
    for (size_t k = 0; k < known->count; k++) {
        struct known_bug *old = &known->items[k];
        if (old->is_fixed)
            match_by_input(old, bugs);
        if (old->is_fixed && old->needs_sanitizer && !had_sanitizer) {
            log_warning("Only a sanitizer build can tell whether %s is fixed. Name one with -w.",
                        old->name);
            old->is_fixed = false;
        }
        known->fixed_count += old->is_fixed;
    }
    bugs_part_ids(bugs);
}
