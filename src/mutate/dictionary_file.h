/* Reads the dictionaries that -x names, in AFL's and libFuzzer's dialects. docs/dictionaries.md
 * gives the format. */
#ifndef MOBFUZZ_MUTATE_DICTIONARY_FILE_H
#define MOBFUZZ_MUTATE_DICTIONARY_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "mutate/dictionary.h"

/* Adds to the user's tokens from one -x argument: a file, file@level or a folder. Logs how many it
 * found, and warns about each bad line or file. Fails if the path cannot be read or holds no token.
 */
bool dictionary_load(struct dictionary *dictionary, const char *argument, struct error *err);

/* The same for a file's content. The name is for messages. */
bool dictionary_parse(struct dictionary *dictionary, const char *name, const uint8_t *text,
                      size_t size, unsigned level, struct error *err);

#endif
