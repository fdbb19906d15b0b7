/* A source of entries that deserve a visit. To add one, write its file in sources/ and give it a
 * row in priority.c. */
#ifndef MOBFUZZ_SEARCH_SOURCE_H
#define MOBFUZZ_SEARCH_SOURCE_H

#include <stddef.h>

#include "corpus/queue.h"

/* The weight of an entry that is level with an objective's record. A favourite's is 1 and the root
 * of the number of edges that it brought. */
#define RECORD_WEIGHT 5.0

/* The fuzz time, in full visits, that a new entry counts as having had. About one first visit. */
#define FIRST_FUZZ_TIME 0.25

struct ranking {
    struct entry *first;
    double priority;
};

struct source {
    size_t state_bytes;                               /* zeroed at first */
    void (*on_add)(void *state, struct entry *entry); /* may be NULL */

    /* Calls ranking_offer for each of its entries. Its cost must not grow with the queue. */
    void (*offer)(const void *state, const struct favoured *favoured, struct ranking *ranking);
};

/* An entry's priority is its weight, divided by the fuzz time that it has had. A tie goes to the
 * newest. */
static inline void ranking_offer(struct ranking *ranking, struct entry *entry, double weight)
{
    double priority = weight / (FIRST_FUZZ_TIME + entry->fuzz_time);
    if (priority <= 0 || priority < ranking->priority || !entry_is_usable(entry))
        return;
    if (!ranking->first || priority > ranking->priority || entry->id > ranking->first->id)
        *ranking = (struct ranking){ entry, priority };
}

#endif
