/* A source of entries that deserve a visit. It does not weigh them: yield.h learns what each kind
 * is worth. To add one, write its file in sources/ and give it a row in priority.c. */
#ifndef MOBFUZZ_SEARCH_SOURCE_H
#define MOBFUZZ_SEARCH_SOURCE_H

#include <stddef.h>

#include "corpus/queue.h"

/* A source may sort its entries into this many kinds. */
#define SOURCE_KINDS ((size_t)2 * OBJECTIVE_MAX)

struct offers {
    void (*take)(struct offers *offers, struct entry *entry, unsigned kind);
};

struct source {
    size_t state_bytes;                               /* zeroed at first */
    void (*on_add)(void *state, struct entry *entry); /* may be NULL */

    /* Calls offers->take for each of its entries. Its cost must not grow with the queue. */
    void (*offer)(void *state, const struct favoured *favoured, struct offers *offers);

    bool excludes_later; /* in a choice to which it offers anything */
};

#endif
