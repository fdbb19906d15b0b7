/* Which entry is likeliest to pay for a visit. The sources of source.h offer entries, and the one
 * is chosen whose next run yield.h expects most of. */
#ifndef MOBFUZZ_SEARCH_PRIORITY_H
#define MOBFUZZ_SEARCH_PRIORITY_H

#include "base/rng.h"
#include "corpus/queue.h"

struct choice {
    struct entry *entry;
    struct yield *kind; /* NULL if it was not chosen here */
};

struct priority *priority_create(void);
void priority_destroy(struct priority *priority);

/* The entry is NULL if no source offers one. A tie goes to the newest. */
struct choice priority_choose(struct priority *priority, const struct queue *queue,
                              double typical_run_ns, struct rng *rng);

/* Takes what a visit cost, in typical runs, and what it earned. */
void priority_learn(struct priority *priority, struct choice choice, double runs, double reward);

#endif
