#include "base/shell.h"

#include <stdbool.h>
#include <string.h>

#include "base/utf8.h"

static bool is_printable(const char *word)
{
    uint32_t unused;
    for (size_t length; (length = utf8_printable_length(word, &unused));)
        word += length;
    return !*word;
}

/* $'...' keeps the command on one line of text, which a terminal, JSON and HTML all pass on. */
static void add_escaped(struct text_buffer *line, const char *before, const char *word)
{
    text_append(line, "%s$'", before);
    while (*word) {
        uint32_t unused;
        size_t length = utf8_printable_length(word, &unused);
        if (*word == '\n')
            text_append(line, "\\n");
        else if (length == 0)
            text_append(line, "\\%03o", (unsigned char)*word);
        else
            text_append(line, "%s%.*s", strchr("'\\", *word) ? "\\" : "", (int)length, word);
        word += length ? length : 1;
    }
    text_append(line, "'");
}

void shell_append_quoted(struct text_buffer *line, const char *before, const char *word)
{
    if (!is_printable(word)) {
        add_escaped(line, before, word);
        return;
    }
    text_append(line, "%s'", before);
    for (; *word; word++)
        text_append(line, *word == '\'' ? "'\\'%c" : "%c", *word);
    text_append(line, "'");
}

void shell_append(struct text_buffer *line, const char *before, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:";
    if (*word && !word[strspn(word, plain)])
        text_append(line, "%s%s", before, word);
    else
        shell_append_quoted(line, before, word);
}
