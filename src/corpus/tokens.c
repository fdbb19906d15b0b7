#include "corpus/tokens.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "config.h"
#include "corpus/layout.h"

/* The number and sizes of the learned tokens that AFL reads back. */
#define SAVED_TOKENS_MAX      50u
#define SAVED_TOKEN_MIN_BYTES 3u
#define SAVED_TOKEN_MAX_BYTES 32u

#define TOKEN_FILE SAVED_TOKENS "/auto_%06u"

void tokens_load(const struct output *output, struct dictionary *dictionary)
{
    char *queue = output->in_place ? output_path(output, "queue") : text_copy(output->seed_path);
    bool found = true;
    for (unsigned number = 0; found && number < SAVED_TOKENS_MAX; number++) {
        char *path = text_format("%s/" TOKEN_FILE, queue, number);
        struct error ignored;
        size_t size;
        uint8_t *token = file_read(path, TOKEN_MAX_BYTES, &size, &ignored);
        found = token != NULL;
        if (found)
            dictionary_learn(dictionary, token, size);
        free(token);
        free(path);
    }
    free(queue);
}

bool tokens_save(const struct output *output, const struct dictionary *dictionary,
                 struct error *err)
{
    unsigned number = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < dictionary->learned.count && number < SAVED_TOKENS_MAX; i++) {
        const struct token *token = &dictionary->learned.tokens[i];
        if (token->size < SAVED_TOKEN_MIN_BYTES || token->size > SAVED_TOKEN_MAX_BYTES)
            continue;
        char *place = text_format("queue/" TOKEN_FILE, number++);
        ok = output_write(output, place, token->bytes, token->size, err);
        free(place);
    }
    return ok;
}
