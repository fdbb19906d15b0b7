#include "executor/word_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/input_kind.h"

void word_list_add(struct word_list *words, char *word)
{
    words->items = memory_grow(words->items, &words->capacity, words->count + 2, sizeof(char *));
    words->items[words->count++] = word;
}

void word_list_free(struct word_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct word_list){ 0 };
}

char **word_list_with_first(char *const *argv, const char *first)
{
    size_t count = 1;
    while (argv[count])
        count++;
    char **copy = memory_copy(argv, (count + 1) * sizeof *copy);
    copy[0] = (char *)first;
    return copy;
}

char *word_list_fill_in(const char *argument, const char *path)
{
    const char *placeholder = path ? strstr(argument, "@@") : NULL;
    if (!placeholder)
        return text_copy(argument);
    return text_format("%.*s%s%s", (int)(placeholder - argument), argument, path, placeholder + 2);
}

char **word_list_find(const struct word_list *variables, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], assignment, length) == 0 &&
            variables->items[i][length] == '=')
            return &variables->items[i];
    return NULL;
}

void word_list_assign(struct word_list *variables, char *assignment)
{
    char **slot = word_list_find(variables, assignment);
    if (slot) {
        free(*slot);
        *slot = assignment;
    } else {
        word_list_add(variables, assignment);
    }
}

/* Copies one word without its quotes. Returns where it ends, or NULL if a quote is left open. */
static const char *unquote_word(const char *text, char *word)
{
    char quote = '\0';
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return quote ? NULL : text;
}

bool word_list_assign_words(struct word_list *variables, const char *all, struct error *err)
{
    for (const char *text = all; *(text += strspn(text, " \t\r\n"));) {
        char *word = text_copy(text);
        text = unquote_word(text, word);
        if (!text || word[0] == '=' || !strchr(word, '=')) {
            free(word);
            error_set(err, "Bad value of AFL_TARGET_ENV", "cannot read \"%s\" as assignments", all);
            return error_remedy(err, "write it as NAME=value OTHER='two words'");
        }
        word_list_assign(variables, word);
    }
    return true;
}

const char *word_list_value(const struct word_list *variables, const char *name)
{
    char **slot = word_list_find(variables, name);
    return slot ? strchr(*slot, '=') + 1 : "";
}

bool word_list_inherit(struct word_list *variables, const char *extra, struct error *err)
{
    for (char **inherited = environ; *inherited; inherited++)
        if (!starts_with(*inherited, "__AFL_") && !starts_with(*inherited, "__MOBFUZZ_") &&
            !starts_with(*inherited, INPUT_KIND_VARIABLE "="))
            word_list_add(variables, text_copy(*inherited));
    return !extra || word_list_assign_words(variables, extra, err);
}
