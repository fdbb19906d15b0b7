#include "graph/aim_lookup.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/hash_map.h"
#include "base/memory.h"
#include "base/options_spelling.h"
#include "base/text.h"
#include "graph/sources.h"

/* A function's head and declarations have no code, but are this near to its first line that has. */
#define HEAD_LINES 3u

#define OFFERED_NAMES 5u

/* Of a diff's lines for one file, so many are looked for in the sources that have its name. */
#define WITNESSES        16u
#define SOURCE_MAX_BYTES (64u << 20)

struct lookup {
    const struct graph *graph;
    struct source_files sources;
    struct found_aims *found;
    struct hash_map by_name;
};

/* Takes the name. */
static void add_place(struct lookup *lookup, char *name, const struct node *place)
{
    struct found_aims *found = lookup->found;
    size_t number =
        hash_map_put(&lookup->by_name, hash_bytes(name, strlen(name)), (uint32_t)found->count);
    if (number == found->count) {
        found->items = memory_grow(found->items, &found->capacity, number + 1, sizeof(struct aim));
        found->items[found->count++].name = name;
    } else {
        free(name);
    }
    struct aim *aim = &found->items[number];
    aim->places =
        memory_grow(aim->places, &aim->place_capacity, aim->place_count + 1, sizeof *aim->places);
    aim->places[aim->place_count++] = (uint32_t)(place - lookup->graph->nodes);
}

void found_aims_free(struct found_aims *found)
{
    for (size_t i = 0; i < found->count; i++) {
        free(found->items[i].name);
        free(found->items[i].places);
    }
    free(found->items);
    name_list_free(&found->passed_over);
    *found = (struct found_aims){ 0 };
}

/* True if the end is the whole, or follows a separator in it. */
static bool ends_in_parts(const char *whole, const char *end, char separator)
{
    size_t whole_length = strlen(whole);
    size_t length = strlen(end);
    return length <= whole_length && strcmp(whole + whole_length - length, end) == 0 &&
           (length == whole_length || whole[whole_length - length - 1] == separator);
}

/* ---- Names that match nothing ---- */

static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');
    return path_name(colon ? colon + 1 : name);
}

struct offer {
    const char *name;
    size_t distance;
};

static void consider(struct offer offers[OFFERED_NAMES], const char *typed, const char *name)
{
    struct spelling spelling = { .typed = last_part(typed), .distance = SPELLING_MAX_LENGTH };
    spelling_consider(&spelling, last_part(name));
    struct offer offer = { name, strcasestr(name, typed) ? 1 : spelling.distance };
    for (size_t i = 0; i < OFFERED_NAMES && offer.name && offers[i].name != offer.name; i++) {
        if (offers[i].name && offers[i].distance <= offer.distance)
            continue;
        struct offer displaced = offers[i];
        offers[i] = offer;
        offer = displaced;
    }
}

static bool refuse(const struct lookup *lookup, const struct aim_request *request,
                   struct error *err)
{
    bool is_function = request->kind == AIM_FUNCTION;
    struct offer offers[OFFERED_NAMES] = { 0 };
    const char *previous = NULL;
    for (size_t i = 0; i < lookup->sources.place_count; i++) {
        const struct node *place = lookup->sources.places[i];
        const char *name = is_function ? place->name : place->file;
        if (name != previous)
            consider(offers, request->name, name);
        previous = name;
    }
    struct text_buffer names = { 0 };
    for (size_t i = 0; i < OFFERED_NAMES && offers[i].name; i++)
        text_append(&names, "%s%s", i ? ", " : "", offers[i].name);
    error_set(err, "Unknown aim", "the program has no instrumented %s '%s'",
              is_function ? "function" : "source file", request->name);
    error_remedy(err, "the nearest names are %s", names.text ? names.text : "none");
    free(names.text);
    return false;
}

/* ---- Functions ---- */

/* A C++ function may be named without its scopes and its template's arguments. */
static bool names_function(const char *typed, const char *name)
{
    char *plain = text_copy(name);
    size_t length = 0;
    int depth = 0;
    for (const char *next = name; *next; next++) {
        depth += *next == '<';
        if (depth == 0)
            plain[length++] = *next;
        depth -= *next == '>' && depth > 0;
    }
    plain[length] = '\0';
    bool matches = ends_in_parts(name, typed, ':') || ends_in_parts(plain, typed, ':');
    free(plain);
    return matches;
}

static bool add_function(struct lookup *lookup, const struct aim_request *request,
                         struct error *err)
{
    const char *tested = NULL;
    bool matches = false;
    bool has_matched = false;
    for (size_t i = 0; i < lookup->sources.place_count; i++) {
        const struct node *place = lookup->sources.places[i];
        if (place->name != tested)
            matches = names_function(request->name, tested = place->name);
        if (matches)
            add_place(lookup, text_copy(request->name), place);
        has_matched |= matches;
    }
    return has_matched || refuse(lookup, request, err);
}

/* ---- Lines ---- */

static const char *without_dots(const char *path)
{
    while (starts_with(path, "./") || starts_with(path, "../"))
        path = strchr(path, '/') + 1;
    return path;
}

/* A build may record paths from its own top, which a typed one may begin above. */
static bool names_file(const char *typed, const char *path)
{
    return ends_in_parts(path, without_dots(typed), '/') ||
           (*typed == '/' && ends_in_parts(typed, without_dots(path), '/'));
}

/* The share of the requests' witnesses that the file has; a half if that cannot be told. */
static double likeness(const char *path, const struct aim_request *requests, size_t count)
{
    struct error ignored;
    struct stat status;
    size_t size;
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    char *text = is_regular ? (char *)file_read(path, SOURCE_MAX_BYTES, &size, &ignored) : NULL;
    unsigned asked = 0;
    unsigned present = 0;
    for (size_t i = 0; text && i < count && asked < WITNESSES; i++) {
        asked += requests[i].witness != NULL;
        present += requests[i].witness && strstr(text, requests[i].witness);
    }
    free(text);
    return asked > 0 ? (double)present / asked : 0.5;
}

/* Takes the requests for one file, and returns the file of that name that is most like it. Among
 * equals that end in what was typed it is the shortest; among those that it ends in, the longest.
 */
static const struct source_file *best_file(const struct source_files *sources,
                                           const struct aim_request *requests, size_t count)
{
    const struct source_file *best = NULL;
    double best_likeness = 0.5;
    long least_gap = LONG_MAX;
    for (size_t i = 0; i < sources->count; i++) {
        const char *path = sources->files[i].path;
        double own = names_file(requests->name, path) ? likeness(path, requests, count) : 0;
        long gap = labs((long)strlen(path) - (long)strlen(without_dots(requests->name)));
        if (own > best_likeness || (own == best_likeness && gap < least_gap)) {
            best = &sources->files[i];
            best_likeness = own;
            least_gap = gap;
        }
    }
    return best;
}

/* False if there is no code at or for those lines. */
static bool add_lines(struct lookup *lookup, const struct aim_request *request,
                      const struct source_file *file, const char *shown_path)
{
    size_t first = source_file_seek(file, request->first_line);
    if (first == file->count || file->places[first]->line == 0)
        return false;
    const struct node *next = file->places[first];
    uint32_t last_line = request->last_line;
    if (next->line > last_line) {
        bool is_inside = first > 0 && file->places[first - 1]->name == next->name;
        if (request->is_added || (!is_inside && next->line - last_line > HEAD_LINES))
            return false;
        last_line = next->line;
    }
    for (size_t i = first; i < file->count && file->places[i]->line <= last_line; i++)
        add_place(lookup, text_format("%s:%u", shown_path, file->places[i]->line), file->places[i]);
    return true;
}

static bool refuse_line(const struct aim_request *request, const struct source_file *file,
                        struct error *err)
{
    error_set(err, "Unknown aim", "the program has no code for line %u of %s", request->first_line,
              file->path);
    size_t after = source_file_seek(file, request->first_line);
    uint32_t below = file->places[after > 0 ? after - 1 : 0]->line;
    uint32_t above = file->places[after < file->count ? after : after - 1]->line;
    if (above == 0)
        return error_remedy(err, "build it with -g, or name a function");
    if (below == above)
        return error_remedy(err, "the nearest line with code is %u", below);
    return error_remedy(err, "the nearest lines with code are %u and %u", below, above);
}

static bool add_line(struct lookup *lookup, const struct aim_request *request, struct error *err)
{
    const struct source_files *sources = &lookup->sources;
    const struct source_file *match = best_file(sources, request, 1);
    if (!match)
        return refuse(lookup, request, err);
    bool is_whole = strlen(match->path) <= strlen(request->name);
    for (const struct source_file *file = sources->files; file < sources->files + sources->count;
         file++) {
        if (is_whole || file == match || !names_file(request->name, file->path))
            continue;
        error_set(err, "Ambiguous aim", "'%s' may be %s or %s", request->name, match->path,
                  file->path);
        return error_remedy(err, "give more of its path");
    }
    return add_lines(lookup, request, match, request->name) || refuse_line(request, match, err);
}

static bool is_compiled(const char *path)
{
    static const char *const extensions[] = { "c", "cc", "cpp", "cxx", "h", "hh", "hpp" };
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (ends_in_parts(path, extensions[i], '.'))
            return true;
    return false;
}

/* Takes the changes to one file, and returns their end. */
static const struct aim_request *
add_changes(struct lookup *lookup, const struct aim_request *change, const struct aim_request *end)
{
    const char *path = change->name;
    size_t count = 1;
    while (change + count < end && change[count].kind == AIM_CHANGE &&
           strcmp(change[count].name, path) == 0)
        count++;
    const struct source_file *file = best_file(&lookup->sources, change, count);
    bool has_code = false;
    for (; count > 0; count--, change++)
        has_code |= file && add_lines(lookup, change, file, path);
    if (!has_code && is_compiled(path))
        name_list_add(&lookup->found->passed_over, path);
    return change;
}

bool aims_look_up(struct found_aims *found, const struct aim_list *list, const struct graph *graph,
                  struct error *err)
{
    struct lookup lookup = { graph, source_files_of(graph), found, { 0 } };
    bool ok = true;
    for (size_t next = 0; ok && next < list->count;) {
        const struct aim_request *request = &list->items[next++];
        if (request->kind == AIM_CHANGE)
            next = (size_t)(add_changes(&lookup, request, list->items + list->count) - list->items);
        else if (request->kind == AIM_LINE)
            ok = add_line(&lookup, request, err);
        else
            ok = add_function(&lookup, request, err);
    }
    source_files_free(&lookup.sources);
    hash_map_free(&lookup.by_name);
    return ok;
}
