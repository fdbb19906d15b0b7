#include "target/words.h"

#include <stdlib.h>

#include "base/memory.h"

void words_add(struct words *words, char *word)
{
    words->items = memory_grow(words->items, &words->capacity, words->count + 2, sizeof(char *));
    words->items[words->count++] = word;
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){ 0 };
}
