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
#include "tools/running/helper.h"

static const struct detector {
    const char *in_report;
    const char *symbol;
    const char *remedy;
} detectors[] = {
    { " leaked in ", NULL, "one with leak checks on, as by ASAN_OPTIONS=detect_leaks=1" },
    { "SUMMARY: AddressSanitizer", "__asan_report_", "one with ASan" },
    { "SUMMARY: MemorySanitizer", "__msan_warning", "one with MSan" },
    { "SUMMARY: ThreadSanitizer", "__tsan_func_entry", "one with TSan" },
    { "SUMMARY: UndefinedBehaviorSanitizer", "__ubsan_handle_", "one with UBSan" },
};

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

static char *read_or_empty(const char *folder, const char *name)
{
    struct error ignored;
    size_t size;
    char *path = path_join(folder, name);
    char *text = (char *)file_read(path, RUN_MAX_INPUT_BYTES, &size, &ignored);
    free(path);
    return text ? text : text_copy("");
}

/* A fatal signal shows in any build. */
static void read_ticket(struct known_bug *bug, const char *folder)
{
    bug->title = read_or_empty(folder, TICKET_TEXT);
    bug->title[strcspn(bug->title, "\n")] = '\0';
    char *report = read_or_empty(folder, TICKET_REPORT);
    struct crash crash = crash_parse(report, 0);
    memcpy(bug->kind, crash.kind, sizeof bug->kind);
    for (size_t i = 0; i < COUNT_OF(detectors) && !bug->detector && !crash_is_signal(&crash); i++)
        if (strstr(report, detectors[i].in_report))
            bug->detector = &detectors[i];
    crash_free(&crash);
    free(report);
}

void known_note_build(struct known *known, const struct executor_status *build)
{
    for (size_t i = 0; i < COUNT_OF(detectors) && known->count > 0; i++) {
        const char *symbol = detectors[i].symbol;
        char *found = symbol ? helper_search_program(build->program_path, symbol) : NULL;
        known->detectors |= (unsigned)(symbol ? found != NULL : build->checks_leaks) << i;
        free(found);
    }
}

/* One that could not be run would seem fixed. */
static bool add_bug(struct known *known, const char *folder, const char *name, struct error *err)
{
    char *path = path_join(folder, name);
    struct known_bug bug = { .name = text_copy(name), .is_bare = !path_is_folder(path) };
    bug.input = bug.is_bare ? text_copy(path) : find_input(path);
    if (!bug.is_bare)
        read_ticket(&bug, path);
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
        free(known->items[i].title);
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

static bool is_of_family(const struct known_bug *known, const struct bug *bug)
{
    struct crash old = { 0 };
    crash_set_kind(&old, known->kind);
    enum family family = crash_family(&bug->example->crash);
    return !*known->kind ||
           (family == crash_family(&old) &&
            (family != FAMILY_OWN_KIND || crash_is(&bug->example->crash, old.kind)));
}

/* An edit may have made a helper of the function, or the reverse, and so have moved the blame. */
static bool is_in_function(const struct known_bug *known, const struct bug *bug)
{
    char *function = function_short_name(bug_place(bug) ? bug_place(bug)->function : "");
    char *place = text_format(" in %s at ", function);
    bool is_in = ids_share_function(bug->id, known->name) || strstr(known->title, place);
    free(place);
    free(function);
    return is_in;
}

/* An input that still fails in the same way and function has the same bug. One that now gets
 * further has found a new one. */
static void match_by_input(struct known_bug *known, struct bugs *bugs)
{
    for (struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
        if (!has_file(bug, known->input))
            continue;
        if (known->is_bare ||
            (known->is_fixed && is_of_family(known, bug) && is_in_function(known, bug)))
            recognise(bug, known);
        else
            known->successor = bug;
    }
}

void known_match(struct known *known, struct bugs *bugs)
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
        if (old->is_fixed && old->detector &&
            !(known->detectors >> (old->detector - detectors) & 1)) {
            log_warning("Only a sanitizer build can tell whether %s is fixed. Name %s.", old->name,
                        old->detector->remedy);
            old->is_fixed = false;
        }
        known->fixed_count += old->is_fixed;
    }
    for (const struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++)
        if (bug->is_known && !bug_place(bug))
            log_warning("%s has no stack, so a new bug of its kind would pass for it.", bug->id);
    bugs_part_ids(bugs);
}
