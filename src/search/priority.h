/* Which entry is likeliest to pay for a visit. Most finds come from the first few mutants of an
 * entry that has just brought new edges, and records from the entries nearest to them. The sources
 * of source.h each offer such entries. */
#ifndef MOBFUZZ_SEARCH_PRIORITY_H
#define MOBFUZZ_SEARCH_PRIORITY_H

#include "corpus/queue.h"

struct priority *priority_create(void);
void priority_destroy(struct priority *priority);

/* The entry of the highest priority, or NULL if no source offers one. */
struct entry *priority_first(struct priority *priority, const struct queue *queue);

#endif
