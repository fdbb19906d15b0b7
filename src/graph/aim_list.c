#include "graph/aim_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#define DIFF_MAX_BYTES    (64u << 20)
#define WITNESS_MIN_BYTES 8u
#define DIGITS            "0123456789"
#define UTF8_BOM          "\xef\xbb\xbf"

static void add(struct aim_list *list, struct aim_request request)
{
    list->items = memory_grow(list->items, &list->capacity, list->count + 1, sizeof request);
    list->items[list->count++] = request;
}

void aim_list_free(struct aim_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].witness);
    }
    free(list->items);
    *list = (struct aim_list){ 0 };
}

/* ---- Diffs ---- */

struct hunk {
    const char *file;
    unsigned long line; /* the next one, in the new file */
    unsigned long old_left;
    unsigned long new_left;
    bool is_in_change;
    bool has_change;
    const char *witness; /* with its mark */
};

/* git quotes an unusual name as C does. diff puts a tab and a date after each. */
static const char *read_path(char *text)
{
    text[strcspn(text, "\t")] = '\0';
    if (*text != '"')
        return text;
    char *end = text;
    for (const char *next = text + 1; *next && *next != '"'; next++) {
        if (*next == '\\' && strspn(next + 1, DIGITS) >= 3) {
            *end++ = (char)((next[1] - '0') << 6 | (next[2] - '0') << 3 | (next[3] - '0'));
            next += 3;
        } else {
            next += *next == '\\' && next[1];
            *end++ = *next;
        }
    }
    *end = '\0';
    return text;
}

/* The top folder goes if it only tells the two sides apart, as git's "a/" and "b/" do. */
static const char *without_side(const char *path, const char *old_path)
{
    size_t length = strcspn(path, "/") + 1;
    bool differs = *old_path && *old_path != '/' && strncmp(path, old_path, length) != 0;
    return length > 1 && path[length - 1] && (differs || starts_with(path, "b/")) ? path + length
                                                                                  : path;
}

/* Such as "12,3", or "12" for one line. An empty range names the line before it. */
static char *read_range(char *text, unsigned long *first, unsigned long *count)
{
    *first = strtoul(text, &text, 10);
    *count = *text == ',' ? strtoul(text + 1, &text, 10) : 1;
    *first += *count == 0;
    return text;
}

static void begin_hunk(struct hunk *hunk, char *ranges)
{
    ranges = read_range(ranges, &hunk->line, &hunk->old_left);
    if (starts_with(ranges, " +"))
        read_range(ranges + strlen(" +"), &hunk->line, &hunk->new_left);
    hunk->is_in_change = hunk->has_change = false;
    hunk->witness = "";
}

/* Context is in the file on either side of the change, and a long line is in few others. */
static size_t worth_as_witness(const char *line)
{
    size_t length = *line && strchr(" +", *line) ? strlen(line + 1 + strspn(line + 1, " \t")) : 0;
    return length < WITNESS_MIN_BYTES ? 0 : *line == ' ' ? DIFF_MAX_BYTES + length : length;
}

static void note_witness(struct aim_list *list, struct hunk *hunk, const char *line)
{
    if (worth_as_witness(line) > worth_as_witness(hunk->witness))
        hunk->witness = line;
    if (hunk->old_left == 0 && hunk->new_left == 0 && hunk->has_change && *hunk->witness)
        list->items[list->count - 1].witness =
            text_copy(hunk->witness + 1 + strspn(hunk->witness + 1, " \t"));
}

static void read_hunk_line(struct aim_list *list, struct hunk *hunk, const char *text)
{
    char mark = *text;
    if (mark == '\\') /* "No newline at end of file" */
        return;
    bool is_change = mark == '+' || mark == '-';
    uint32_t line = (uint32_t)hunk->line;
    if (is_change && !hunk->is_in_change)
        add(list,
            (struct aim_request){ AIM_CHANGE, text_copy(hunk->file), line, line, false, NULL });
    if (mark == '+') {
        list->items[list->count - 1].last_line = line;
        list->items[list->count - 1].is_added = true;
    }
    hunk->is_in_change = is_change;
    hunk->line += mark != '-';
    hunk->old_left -= mark != '+' && hunk->old_left > 0;
    hunk->new_left -= mark != '-' && hunk->new_left > 0;
    hunk->has_change |= is_change;
    note_witness(list, hunk, text);
}

bool aim_list_add_diff(struct aim_list *list, char *text)
{
    text += starts_with(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    bool is_diff = text[strspn(text, " \r\n")] == '\0';
    struct hunk hunk = { .witness = "" };
    const char *old_path = "";
    for (char *line; (line = strsep(&text, "\n"));) {
        line[strcspn(line, "\r")] = '\0';
        if (hunk.old_left > 0 || hunk.new_left > 0)
            read_hunk_line(list, &hunk, line);
        else if (starts_with(line, "@@@ ")) /* of a merge, against several parents */
            return false;
        else if (starts_with(line, "--- "))
            old_path = read_path(line + strlen("--- "));
        else if (starts_with(line, "+++ "))
            hunk.file = without_side(read_path(line + strlen("+++ ")), old_path);
        else if (starts_with(line, "@@ -") && hunk.file)
            begin_hunk(&hunk, line + strlen("@@ -"));
        is_diff |= hunk.file || starts_with(line, "diff --git ");
    }
    return is_diff;
}

/* ---- Words ---- */

static bool add_diff_file(struct aim_list *list, const char *path, struct error *err)
{
    size_t size;
    char *text = (char *)file_read(path, DIFF_MAX_BYTES, &size, err);
    if (!text)
        return false;
    bool is_diff = (size == 0 || *text) && aim_list_add_diff(list, text);
    free(text);
    if (is_diff)
        return true;
    error_set(err, "Bad option value",
              "%s, which --aim was given, is not a unified diff of two sides", path);
    return error_remedy(err, "save `git diff --no-color` or `diff -u` as UTF-8, or give FUNCTION "
                             "or FILE:LINE");
}

static uint32_t read_line_number(const char *text, char **end)
{
    unsigned long number = strtoul(text, end, 10);
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

/* A last line may follow, or a column as in a sanitizer's report. */
static bool add_line(struct aim_list *list, const char *word)
{
    for (const char *colon = word; (colon = strchr(colon, ':')); colon++) {
        if (colon == word || !isdigit((unsigned char)colon[1]) || colon[strspn(colon, DIGITS ":-")])
            continue;
        char *end;
        uint32_t first = read_line_number(colon + 1, &end);
        uint32_t last =
            *end == '-' && isdigit((unsigned char)end[1]) ? read_line_number(end + 1, &end) : first;
        char *file = text_format("%.*s", (int)(colon - word), word);
        add(list, (struct aim_request){ AIM_LINE, file, MIN(first, last), MAX(first, last), false,
                                        NULL });
        return true;
    }
    return false;
}

bool aim_list_add(struct aim_list *list, const char *word, struct error *err)
{
    list->is_given = true;
    if (add_line(list, word))
        return true;
    if (strpbrk(word, "./") && !strstr(word, "operator"))
        return add_diff_file(list, word, err);

    /* A program or a folder may well have the name of a function. */
    if (!path_exists(word) || !add_diff_file(list, word, err))
        add(list, (struct aim_request){ .kind = AIM_FUNCTION, .name = text_copy(word) });
    return true;
}
