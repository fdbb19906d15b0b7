#include "executor/word_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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
