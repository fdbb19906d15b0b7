#include "tools/triage/source.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#define SOURCE_MAX_BYTES       (64u << 20)
#define EXCERPT_LINE_MAX_BYTES 200u
#define BYTE_ORDER_MARK        "\xef\xbb\xbf"

struct source {
    char *path;
    char *text;     /* NULL if it cannot be read */
    char *code;     /* the same, with spaces for comments and for what is in quotes */
    size_t *starts; /* of each line, from line 1 at [1], and then of the end */
    unsigned line_count;
};

/* Returns the end of the comment or the quoted text that begins here, or NULL if none does. */
static char *end_of_prose(const char *code, char *at)
{
    if (starts_with(at, "//"))
        return strchrnul(at, '\n');
    if (starts_with(at, "/*")) {
        char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    bool is_in_number = at > code && isdigit((unsigned char)at[-1]);
    if (*at != '"' && (*at != '\'' || is_in_number))
        return NULL;
    char *end = at + 1;
    while (*end && *end != *at && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    return end + (*end == *at);
}

static char *code_of(const char *text)
{
    char *code = text_copy(text);
    for (char *at = code; *at;) {
        const char *end = end_of_prose(code, at);
        at += !end;
        for (; end && at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
    return code;
}

static void load(struct source *source)
{
    struct error ignored;
    struct stat status;
    size_t size;
    if (stat(source->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    source->text = (char *)file_read(source->path, SOURCE_MAX_BYTES, &size, &ignored);
    if (!source->text)
        return;
    source->code = code_of(source->text);
    size_t capacity = 0;
    const char *at = source->text;
    at += starts_with(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (;; source->line_count++) {
        source->starts =
            memory_grow(source->starts, &capacity, source->line_count + 2, sizeof *source->starts);
        source->starts[source->line_count + 1] = (size_t)(at - source->text);
        if (!*at)
            return;
        at = strchrnul(at, '\n');
        at += *at != '\0';
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct source *)a)->path, ((const struct source *)b)->path);
}

/* NULL unless the file has the frame's line. */
static const struct source *source_of(struct sources *sources, const struct frame *frame)
{
    if (!frame->file || !frame->line)
        return NULL;
    struct source **held =
        tfind(&(struct source){ .path = frame->file }, &sources->files, compare_paths);
    if (!held) {
        struct source *source = memory_alloc(1, sizeof *source);
        source->path = text_copy(frame->file);
        load(source);
        held = tsearch(source, &sources->files, compare_paths);
        if (!held)
            memory_run_out();
    }
    return frame->line <= (*held)->line_count ? *held : NULL;
}

bool source_is_there(struct sources *sources, const struct frame *frame)
{
    return source_of(sources, frame) != NULL;
}

static void free_source(void *item)
{
    struct source *source = item;
    free(source->path);
    free(source->text);
    free(source->code);
    free(source->starts);
    free(source);
}

void sources_free(struct sources *sources)
{
    tdestroy(sources->files, free_source);
    sources->files = NULL;
}

static const char *line_at(const struct source *source, unsigned line)
{
    return source->code + source->starts[MIN(line, source->line_count + 1)];
}

static uint64_t hash_of_code(const struct source *source, unsigned line)
{
    uint64_t hash = 0;
    for (const char *at = line_at(source, line); at < line_at(source, line + 1); at++)
        if (!isspace((unsigned char)*at))
            hash = hash * 131 + (unsigned char)*at;
    return hash;
}

static unsigned first_line(const struct frame *frame)
{
    return frame->function_line && frame->function_line <= frame->line ? frame->function_line : 1;
}

uint64_t source_mark(struct sources *sources, const struct frame *frame)
{
    const struct source *source = source_of(sources, frame);
    if (!source)
        return frame->line ? frame->line - first_line(frame) + 1 : 0;
    uint64_t mark[2] = { hash_of_code(source, frame->line), 0 };
    for (unsigned line = first_line(frame); line < frame->line; line++)
        mark[1] += hash_of_code(source, line) == mark[0];
    return hash_bytes(mark, sizeof mark);
}

/* The character after the bracket that closes this one. */
static const char *after_group(const char *at)
{
    int depth = 0;
    do
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    while (*at && *++at && depth > 0);
    return at;
}

static const char *after_space(const char *at)
{
    return at + strspn(at, " \t\r\n\f");
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool is_word(const char *at, const char *word)
{
    return starts_with(at, word) && !is_in_word(at[-1]) && !is_in_word(at[strlen(word)]);
}

static bool has_word(const char *start, const char *end, const char *word)
{
    for (const char *at = start; at < end; at++)
        if (is_word(at, word))
            return true;
    return false;
}

struct body {
    const struct source *source;
    const char *start; /* after its brace */
    const char *end;
};

/* False unless the frame's line lies in the function as the file has it. */
static bool find_body(struct sources *sources, const struct frame *frame, struct body *body)
{
    const struct source *source = source_of(sources, frame);
    if (!source || first_line(frame) != frame->function_line)
        return false;
    const char *brace = strchr(line_at(source, frame->function_line), '{');
    if (!brace)
        return false;
    *body = (struct body){ source, brace + 1, after_group(brace) };
    return brace < line_at(source, frame->line + 1) && body->end > line_at(source, frame->line);
}

/* A C++ function has its types in its name, and a method has its object. */
static bool takes_arguments(const struct body *body, const struct frame *frame)
{
    if (strchr(frame->function, '('))
        return !strstr(frame->function, "()") || strstr(frame->function, "::");
    const char *head = line_at(body->source, frame->function_line);
    const char *name =
        memmem(head, (size_t)(body->start - head), frame->function, strlen(frame->function));
    const char *open = name ? strchr(name, '(') : NULL;
    if (!open)
        return false;
    const char *first = after_space(open + 1);
    return *after_space(first + (starts_with(first, "void") ? strlen("void") : 0)) != ')';
}

bool source_is_small(struct sources *sources, const struct frame *frame, unsigned statements)
{
    struct body body;
    if (!find_body(sources, frame, &body))
        return false;
    size_t count = 0;
    for (const char *at = body.start; at < body.end; at++)
        count += *at == ';';

    return count <= statements && takes_arguments(&body, frame);
}

bool source_always_calls(struct sources *sources, const struct frame *frame, const char *word)
{
    static const char *const conditions[] = { "if", "else", "switch", "for", "while", "catch" };
    struct body body;
    if (!find_body(sources, frame, &body))
        return false;
    const char *line = MAX(line_at(body.source, frame->line), body.start);
    const char *end = MIN(line_at(body.source, frame->line + 1), body.end);

    /* The outermost statement that reaches into the line. */
    const char *statement = body.start;
    for (const char *at = statement; at < line;) {
        bool ends_one = *at == ';' || *at == '{';
        at = *at == '{' || *at == '(' ? after_group(at) : at + 1;
        statement = ends_one && at <= line ? at : statement;
    }
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (has_word(statement, end, conditions[i]))
            return false;
    return has_word(line, end, word) && statement + strcspn(statement, "?&|") >= end &&
           !has_word(body.start, statement, "return") && !has_word(body.start, statement, "goto");
}

/* A loop without braces is taken to end with its first block or semicolon. */
static const char *after_loop(const char *keyword)
{
    const char *at = keyword;
    while (*at && *at != ';' && *at != '{')
        at = *at == '(' ? after_group(at) : at + 1;
    if (*at != '{')
        return at + (*at == ';');
    return is_word(keyword, "do") ? strchrnul(after_group(at), ';') : after_group(at);
}

unsigned source_loop_around(struct sources *sources, const struct frame *frame, unsigned first,
                            unsigned last)
{
    struct body body;
    if (!find_body(sources, frame, &body))
        return 0;
    for (unsigned line = first; line >= frame->function_line; line--)
        for (const char *at = MAX(line_at(body.source, line), body.start);
             at < line_at(body.source, line + 1); at++)
            if ((is_word(at, "for") || is_word(at, "while") || is_word(at, "do")) &&
                after_loop(at) > line_at(body.source, last))
                return line;
    return 0;
}

char *source_excerpt(struct sources *sources, const struct frame *frame, unsigned reach)
{
    const struct source *source = source_of(sources, frame);
    if (!source)
        return NULL;
    struct text_buffer excerpt = { 0 };
    unsigned last = MIN(frame->line + reach, source->line_count);
    for (unsigned line = MAX(frame->line, reach + 1) - reach; line <= last; line++) {
        const char *text = source->text + source->starts[line];
        text_append(&excerpt, "%c%6u  %.*s\n", line == frame->line ? '>' : ' ', line,
                    (int)MIN(strcspn(text, "\r\n"), EXCERPT_LINE_MAX_BYTES), text);
    }
    return excerpt.text;
}
