/* Which entry is likeliest to pay for a visit. Most finds come from the first few mutants of an
 * entry that has just brought new edges, and records from the entries nearest to them. So an
 * entry's promise is its worth, divided by the effort that it has had. */
#ifndef MOBFUZZ_SEARCH_PRIORITY_H
#define MOBFUZZ_SEARCH_PRIORITY_H

#include <stddef.h>

#include "config.h"
#include "corpus/queue.h"

/* Climbers that are remembered, and the worth of one that is level with the record. A favourite is
 * worth 1 and the root of the number of edges that it brought. */
#define CLIMBERS_MAX  256u
#define CLIMBER_WORTH 5.0

/* Functions whose stack records are followed. The deepest entry of one gains the second figure each
 * time that it has risen through known code, up to the third. */
#define RECURSIONS_MAX      256u
#define WORTH_PER_RISE      4u
#define RECURSION_MAX_WORTH 16u

/* A function that has been the deepest. If its record rises without new edges, it probably
 * recurses, and may yet overtake one that is deeper now but has met a limit. */
struct recursion {
    struct entry *deepest; /* NULL in a free place */
    unsigned rises;
};

/* The newest entries that were kept for an objective. They are the steps towards its next record,
 * though few of them are favoured. All zero has none. */
struct climbers {
    struct entry *entries[CLIMBERS_MAX]; /* a ring */
    size_t added;
    size_t entries_seen;
    struct recursion recursions[RECURSIONS_MAX];
};

/* The most promising of the favoured entries, the climbers and the recursions, or NULL if there are
 * none. A tie goes to the newest. The cost depends on the size of the program, and not on that of
 * the queue. */
struct entry *most_promising(struct climbers *climbers, const struct queue *queue);

#endif
