/* Learned tokens, in AFL's queue/.state/auto_extras. */
#ifndef MOBFUZZ_CORPUS_TOKENS_H
#define MOBFUZZ_CORPUS_TOKENS_H

#include <stdbool.h>

#include "base/error.h"
#include "corpus/output.h"
#include "mutate/dictionary.h"

/* Teaches the dictionary the tokens of the queue that the campaign starts from, if it has any. */
void tokens_load(const struct output *output, struct dictionary *dictionary);

/* Saves as many of the learned tokens as AFL would, of the sizes that it accepts. */
bool tokens_save(const struct output *output, const struct dictionary *dictionary,
                 struct error *err);

#endif
