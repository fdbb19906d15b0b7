/* The favoured set: AFL's cover of all edges, and the best entries of the chosen objectives.
 *
 * An edge's top-rated entry is the one that hits it at the lowest cost times size; a tie goes to
 * the newer. A cull goes through the edges in order, and the top-rated entry of each that is not
 * yet covered joins the cover. Its cost depends on the size of the program and not on that of the
 * queue, and only top-rated entries keep their lists of edges. The queue offers and withdraws
 * entries and sets the best ones; the search culls and chooses. */
#ifndef MOBFUZZ_CORPUS_FAVOURED_H
#define MOBFUZZ_CORPUS_FAVOURED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/objective_set.h"
#include "base/run.h"
#include "corpus/entry.h"

/* All zero is an empty set. */
struct favoured {
    size_t count;
    size_t pending; /* those never fuzzed */

    struct entry *best[OBJECTIVE_MAX]; /* the best entry in each objective, or NULL */
    combination chosen;
    struct aim_nearness nearest; /* that any entry has come */
    unsigned arrivals;           /* the groups of aims that have been reached */

    struct entry **top_rated; /* by edge */
    size_t edge_capacity;
    struct entry **cover;
    size_t cover_count;
    size_t cover_capacity;

    bool stale;          /* a top-rated entry has changed since the last cull */
    uint64_t cull_steps; /* what that cull cost */
};

void favoured_free(struct favoured *set);

/* Lets a measured entry compete for its edges. If it is the first to hit one it is favoured at
 * once; other changes wait for a cull. Withdraw it before offering it with other edges. */
void favoured_offer(struct favoured *set, struct entry *entry, struct trace edges);

/* Takes away the entry's edges and its place in the cover. */
void favoured_withdraw(struct favoured *set, struct entry *entry);

void favoured_set_best(struct favoured *set, unsigned objective, struct entry *entry);

/* Gives the entry its nearness, and notes the aims that it is the nearest to so far. */
void favoured_set_nearness(struct favoured *set, struct entry *entry, struct aim_nearness nearness);

void favoured_cull(struct favoured *set);

/* Says whose best entries are favoured from now on. None are at first. */
void favoured_choose(struct favoured *set, combination chosen);

/* The objectives, chosen or not, whose record the entry holds. */
combination favoured_records_of(const struct favoured *set, const struct entry *entry);

#endif
