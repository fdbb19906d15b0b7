/* Places, conditions and values as a user reads them. The caller frees each text. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_WORDING_H
#define MOBFUZZ_TOOLS_BLOCKERS_WORDING_H

#include "tools/blockers/state.h"

/* Such as "lib/parse.c:12". */
char *word_place(const struct blockers *blockers, uint32_t place);

/* Such as "verbose != 0" or "a value from 48 to 57", with the further cases that share its end. */
char *word_need(const struct graph *graph, const struct way *way);

/* What was there instead. */
char *word_values(const struct blocker *blocker);

/* In double quotes, with C's escapes. */
char *word_bytes(const void *bytes, size_t size);

#endif
