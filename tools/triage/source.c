#include "tools/triage/source.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/running/source_text.h"

struct source {
    char *path;
    struct source_text text;
    char *code; /* its bytes, with spaces for comments and for what is in quotes */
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
        source->text = source_text_read(source->path);
        source->code = code_of(source->text.bytes ? source->text.bytes : "");
        held = tsearch(source, &sources->files, compare_paths);
        if (!held)
            memory_run_out();
    }
    return frame->line <= (*held)->text.line_count ? *held : NULL;
}

bool source_is_there(struct sources *sources, const struct frame *frame)
{
    return source_of(sources, frame) != NULL;
}

static void free_source(void *item)
{
    struct source *source = item;
    free(source->path);
    source_text_free(&source->text);
    free(source->code);
    free(source);
}

void sources_free(struct sources *sources)
{
    tdestroy(sources->files, free_source);
    sources->files = NULL;
}

static const char *line_at(const struct source *source, unsigned line)
{
    return source->code + source->text.starts[MIN(line, source->text.line_count + 1)];
}

static uint64_t hash_between(const char *start, const char *end)
{
    uint64_t hash = 0;
    for (const char *at = start; at < end; at++)
        if (!isspace((unsigned char)*at))
            hash = hash * 131 + (unsigned char)*at;
    return hash;
}

static uint64_t hash_of_code(const struct source *source, unsigned line)
{
    return hash_between(line_at(source, line), line_at(source, line + 1));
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

/* False unless the frame's line, if the optimiser has kept it, lies in the function as the file has
 * it. */
static bool find_body(struct sources *sources, const struct frame *frame, struct body *body)
{
    const struct source *source =
        source_of(sources, &(struct frame){ .file = frame->file, .line = frame->function_line });
    if (!source || (frame->line && frame->line < frame->function_line))
        return false;
    const char *brace = strchr(line_at(source, frame->function_line), '{');
    if (!brace)
        return false;
    *body = (struct body){ source, brace + 1, after_group(brace) };
    return !frame->line ||
           (brace < line_at(source, frame->line + 1) && body->end > line_at(source, frame->line));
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

/* Without the parts of a loop's head, or a declaration that only names its variables. */
static size_t count_statements(const char *start, const char *end)
{
    size_t count = 0;
    const char *statement = start;
    for (const char *at = start; at < end; at = *at == '(' ? after_group(at) : at + 1) {
        if (*at == ';')
            count +=
                statement + strcspn(statement, "=(+-") < at || has_word(statement, at, "return");
        if (strchr(";{}", *at))
            statement = at + 1;
    }
    return count;
}

bool source_is_small(struct sources *sources, const struct frame *frame, unsigned statements)
{
    struct body body;
    return find_body(sources, frame, &body) &&
           count_statements(body.start, body.end) <= statements && takes_arguments(&body, frame);
}

bool source_always_calls(struct sources *sources, const struct frame *frame, const char *word)
{
    static const char *const conditions[] = { "if", "else", "switch", "for", "while", "catch" };
    struct body body;
    if (!frame->line || !find_body(sources, frame, &body))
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

struct loop {
    unsigned line; /* 0 if there is none */
    const char *keyword;
};

static struct loop find_loop(struct sources *sources, const struct frame *frame, unsigned first,
                             unsigned last)
{
    struct body body;
    if (!find_body(sources, frame, &body))
        return (struct loop){ 0 };
    for (unsigned line = first; line >= frame->function_line; line--)
        for (const char *at = MAX(line_at(body.source, line), body.start);
             at < line_at(body.source, line + 1); at++)
            if ((is_word(at, "for") || is_word(at, "while") || is_word(at, "do")) &&
                after_loop(at) > line_at(body.source, last))
                return (struct loop){ line, at };
    return (struct loop){ 0 };
}

unsigned source_loop_around(struct sources *sources, const struct frame *frame, unsigned first,
                            unsigned last)
{
    return find_loop(sources, frame, first, last).line;
}

uint64_t source_walk_mark(struct sources *sources, const struct frame *frame, unsigned statements)
{
    struct loop loop = find_loop(sources, frame, frame->line, frame->line);
    if (!loop.line)
        return 0;
    const char *end = after_loop(loop.keyword);
    const char *body = loop.keyword + strcspn(loop.keyword, "({;");
    body = is_word(loop.keyword, "do") ? loop.keyword : after_group(body);
    size_t count = count_statements(body, end);
    if (count == 0 || count > statements || has_word(loop.keyword, end, "if") ||
        has_word(loop.keyword, end, "switch"))
        return 0;
    if (is_word(loop.keyword, "while"))
        return hash_between(body, end);
    struct frame head = *frame;
    head.line = loop.line;
    return source_mark(sources, &head);
}

char *source_excerpt(struct sources *sources, const struct frame *frame, unsigned reach)
{
    const struct source *source = source_of(sources, frame);
    if (!source)
        return NULL;
    struct text_buffer excerpt = { 0 };
    unsigned last = MIN(frame->line + reach, source->text.line_count);
    for (unsigned line = MAX(frame->line, reach + 1) - reach; line <= last; line++) {
        char *text = source_text_line(&source->text, line);
        text_append(&excerpt, "%c%6u  %s\n", line == frame->line ? '>' : ' ', line, text);
        free(text);
    }
    return excerpt.text;
}
