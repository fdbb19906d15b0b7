#include "llvm_mode/driver/arguments.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A response file being read, and those that led to it. */
struct response_file {
    const char *path;
    const struct response_file *parent;
};

void arguments_add(struct arguments *list, const char *argument)
{
    list->items = memory_grow(list->items, &list->capacity, list->count + 2, sizeof *list->items);
    list->items[list->count++] = text_copy(argument);
}

void arguments_add_all(struct arguments *list, const char *const *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        arguments_add(list, arguments[i]);
}

void arguments_append(struct arguments *list, const struct arguments *more)
{
    arguments_add_all(list, (const char *const *)more->items, more->count);
}

void arguments_free(struct arguments *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct arguments){ 0 };
}

bool is_one_of(const char *text, const char *words)
{
    size_t text_length = strlen(text);
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == text_length && memcmp(text, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

static char *read_text(const char *path)
{
    size_t size;
    struct error left_to_the_compiler;
    return (char *)file_read(path, INT32_MAX, &size, &left_to_the_compiler);
}

/* Cuts the next word out of the text in place, without its quotes and backslashes. */
static char *next_word(char **cursor)
{
    char *from = *cursor;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;

    char *word = from;
    char *to = from;
    char quote = '\0';
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = '\0';
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *cursor = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static bool is_being_read(const char *path, const struct response_file *file)
{
    while (file && strcmp(file->path, path) != 0)
        file = file->parent;
    return file != NULL;
}

static void expand(struct arguments *list, const char *argument, const struct response_file *parent)
{
    struct response_file file = { .path = argument + 1, .parent = parent };
    bool names_file = argument[0] == '@' && !is_being_read(file.path, parent);
    char *text = names_file ? read_text(file.path) : NULL;
    if (!text) {
        arguments_add(list, argument);
        return;
    }
    char *cursor = starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
    for (char *word = next_word(&cursor); word; word = next_word(&cursor))
        expand(list, word, &file);
    free(text);
}

void arguments_add_expanded(struct arguments *list, const char *argument)
{
    expand(list, argument, NULL);
}

static bool may_be_too_long(const struct arguments *list)
{
    /* Linux always takes this much, whether in one argument or in many. */
    const size_t safe_bytes = (size_t)96 * 1024;
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; i++)
        bytes += strlen(list->items[i]) + 1 + sizeof(char *);
    return bytes > safe_bytes;
}

static void write_quoted(FILE *out, const char *argument)
{
    fputc('"', out);
    for (; *argument; argument++) {
        if (*argument == '"' || *argument == '\\')
            fputc('\\', out);
        fputc(*argument, out);
    }
    fputs("\"\n", out);
}

void arguments_fit_for_exec(struct arguments *list)
{
    if (!may_be_too_long(list))
        return;
    /* On any failure the list stays as it is, and exec has the last word. */
    int descriptor = memfd_create("arguments", 0);
    FILE *out = descriptor < 0 ? NULL : fdopen(dup(descriptor), "w");
    if (!out)
        return;
    for (size_t i = 1; i < list->count; i++)
        write_quoted(out, list->items[i]);
    if (fclose(out) != 0)
        return;

    char reference[32];
    snprintf(reference, sizeof reference, "@/proc/self/fd/%d", descriptor);
    struct arguments shorter = { 0 };
    ARGUMENTS_ADD(&shorter, list->items[0], reference);
    arguments_free(list);
    *list = shorter;
}
