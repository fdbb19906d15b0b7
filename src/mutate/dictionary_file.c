#include "mutate/dictionary_file.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"

/* Bad lines or files of one dictionary that get a warning each. The rest are counted. */
#define DICTIONARY_MAX_WARNINGS 10

#define UNUSABLE  "Unusable dictionary"
#define UTF8_MARK "\xef\xbb\xbf"

#define QUOTED(number)  #number
#define AS_TEXT(number) QUOTED(number)

/* What is left to read of a file or a line. */
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
};

/* One line of a dictionary. */
struct definition {
    unsigned level;
    struct token token;
};

static bool is_empty(struct cursor text)
{
    return text.at == text.end;
}

static bool skip(struct cursor *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, prefix, length) != 0)
        return false;
    text->at += length;
    return true;
}

/* Byte-order marks count too: joining two files leaves one in the middle. */
static void skip_blanks(struct cursor *text)
{
    while (skip(text, " ") || skip(text, "\t") || skip(text, "\f") || skip(text, "\v") ||
           skip(text, "\xc2\xa0") || skip(text, UTF8_MARK))
        continue;
}

static bool is_blank_or_comment(struct cursor text)
{
    skip_blanks(&text);
    return is_empty(text) || *text.at == '#';
}

/* A line ends with LF, CRLF or CR. */
static struct cursor take_line(struct cursor *text)
{
    struct cursor line = { text->at, text->at };
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->at = line.end;
    skip(text, "\r");
    skip(text, "\n");
    return line;
}

/* A level that is too large to hold counts as the greatest. */
static unsigned take_level(struct cursor *text)
{
    uint64_t level = 0;
    for (; !is_empty(*text) && isdigit(*text->at); text->at++)
        level = MIN(level * 10 + (unsigned)(*text->at - '0'), UINT_MAX);
    return (unsigned)level;
}

/* The last quote of the line, so that inner ones need no escape; or else the first that only a
 * comment follows. NULL if there is neither. */
static const uint8_t *find_closing_quote(struct cursor value)
{
    const uint8_t *before_comment = NULL;
    for (const uint8_t *at = value.at; at < value.end; at++) {
        if (*at == '\\' && at + 1 < value.end) {
            at++;
        } else if (*at == '"') {
            struct cursor rest = { at + 1, value.end };
            skip_blanks(&rest);
            if (is_empty(rest))
                return at;
            if (!before_comment && *rest.at == '#')
                before_comment = at;
        }
    }
    return before_comment;
}

static int hex_digit(uint8_t character)
{
    return isdigit(character) ? character - '0' : tolower(character) - 'a' + 10;
}

/* Reads what follows a backslash. Returns the byte, or -1. */
static int take_escape(struct cursor *text)
{
    if (skip(text, "\\"))
        return '\\';
    if (skip(text, "\""))
        return '"';
    if (!skip(text, "x") || text->end - text->at < 2 || !isxdigit(text->at[0]) ||
        !isxdigit(text->at[1]))
        return -1;
    text->at += 2;
    return hex_digit(text->at[-2]) * 16 + hex_digit(text->at[-1]);
}

/* These two return what is wrong, or NULL. */
static const char *decode_value(struct cursor value, struct token *token)
{
    while (!is_empty(value)) {
        int byte = skip(&value, "\\") ? take_escape(&value) : *value.at++;
        if (byte < 0)
            return "it has an escape other than \\\\, \\\" and \\xNN (a newline is \\x0a)";
        if (token->size == TOKEN_MAX_BYTES)
            return "the token is longer than " AS_TEXT(TOKEN_MAX_BYTES) " bytes";
        token->bytes[token->size++] = (uint8_t)byte;
    }
    return token->size == 0 ? "the token is empty" : NULL;
}

static const char *parse_line(struct cursor line, struct definition *definition)
{
    const uint8_t *opening = memchr(line.at, '"', (size_t)(line.end - line.at));
    if (!opening)
        return "the token is not in straight double quotes";

    struct cursor name = { line.at, opening };
    while (!is_empty(name))
        if (*name.at++ == '@')
            definition->level = take_level(&name);

    struct cursor value = { opening + 1, line.end };
    value.end = find_closing_quote(value);
    if (!value.end)
        return "it does not end with a closing quote";
    return decode_value(value, &definition->token);
}

/* By its byte-order mark, or by the NUL beside each of its first characters. UTF-32 matches too. */
static bool is_utf16(struct cursor text)
{
    if (skip(&text, "\xff\xfe") || skip(&text, "\xfe\xff"))
        return true;
    return text.end - text.at >= 4 &&
           ((text.at[0] == 0 && text.at[2] == 0) || (text.at[1] == 0 && text.at[3] == 0));
}

static bool report_no_tokens(const char *name, unsigned level, size_t above_level,
                             struct error *err)
{
    if (above_level > 0) {
        error_set(err, UNUSABLE, "every token in %s is above level %u", name, level);
        return error_remedy(err, "give a higher level, as in -x FILE@9");
    }
    error_set(err, UNUSABLE, "%s holds no token", name);
    return error_remedy(err, "write one token per line, as in keyword=\"value\", or give a folder "
                             "with one file per token");
}

bool dictionary_parse(struct dictionary *dictionary, const char *name, const uint8_t *text,
                      size_t size, unsigned level, struct error *err)
{
    struct cursor rest = { text, text + size };
    if (is_utf16(rest)) {
        error_set(err, UNUSABLE, "%s is UTF-16 or UTF-32 text, or not text at all", name);
        return error_remedy(err, "save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8");
    }

    size_t found = 0;
    size_t bad = 0;
    size_t above_level = 0;
    for (size_t number = 1; !is_empty(rest); number++) {
        struct cursor line = take_line(&rest);
        if (is_blank_or_comment(line))
            continue;
        struct definition definition = { 0 };
        const char *fault = parse_line(line, &definition);
        if (fault) {
            if (++bad <= DICTIONARY_MAX_WARNINGS)
                log_warning("Skipping line %zu of %s: %s.", number, name, fault);
        } else if (definition.level > level) {
            above_level++;
        } else {
            token_list_append(&dictionary->user, definition.token.bytes, definition.token.size);
            found++;
        }
    }
    if (bad > DICTIONARY_MAX_WARNINGS)
        log_warning("Skipped %zu bad lines of %s in all.", bad, name);
    if (found == 0)
        return report_no_tokens(name, level, above_level, err);
    token_list_sort(&dictionary->user);
    log_success("Loaded %zu tokens from %s.", found, name);
    return true;
}

static bool load_file(struct dictionary *dictionary, const char *path, unsigned level,
                      struct error *err)
{
    size_t size;
    uint8_t *text = file_read(path, DICTIONARY_MAX_FILE_BYTES, &size, err);
    bool ok = text && dictionary_parse(dictionary, path, text, size, level, err);
    free(text);
    return ok;
}

static bool load_folder(struct dictionary *dictionary, const char *path, struct error *err)
{
    struct input_list list = { 0 };
    bool readable = folder_find_inputs(path, TOKEN_MAX_BYTES, NULL, &list, err);
    size_t found = 0;
    for (size_t i = 0; readable && i < list.count; i++) {
        size_t size = 0;
        uint8_t *bytes = file_read(list.files[i].path, TOKEN_MAX_BYTES, &size, err);
        if (!bytes) {
            log_warning("Skipping a token: %s.", err->cause);
        } else if (size > 0) {
            token_list_append(&dictionary->user, bytes, size);
            found++;
        }
        free(bytes);
    }
    input_list_free(&list);
    if (!readable)
        return false;
    if (found == 0) {
        error_set(err, UNUSABLE, "%s holds no file of 1 to %d bytes", path, TOKEN_MAX_BYTES);
        return error_remedy(err, "in a folder each file is one token; if these are dictionaries, "
                                 "give each with its own -x");
    }
    token_list_sort(&dictionary->user);
    log_success("Loaded %zu tokens from %s.", found, path);
    return true;
}

/* Where "@level" begins, or NULL. An @ in a name, as in a CI workspace, is no level. */
static const char *find_level(const char *argument)
{
    const char *mark = strrchr(argument, '@');
    if (!mark || mark[1] == '\0' || mark[1 + strspn(mark + 1, "0123456789")] != '\0')
        return NULL;
    return path_exists(argument) ? NULL : mark;
}

bool dictionary_load(struct dictionary *dictionary, const char *argument, struct error *err)
{
    const char *mark = find_level(argument);
    char *path = text_copy(argument);
    unsigned level = 0;
    if (mark) {
        path[mark - argument] = '\0';
        const uint8_t *digits = (const uint8_t *)mark + 1;
        level = take_level(&(struct cursor){ digits, digits + strlen(mark + 1) });
    }

    bool is_folder = path_is_folder(path);
    if (is_folder && mark)
        log_warning("The level after %s has no effect: a folder's tokens have none.", path);
    bool ok =
        is_folder ? load_folder(dictionary, path, err) : load_file(dictionary, path, level, err);
    free(path);
    return ok;
}
