/* The favoured set: the cover of all edges, and the best entries of the round's objectives. */
#include <math.h>

#include "base/numbers.h"
#include "feedback/objectives.h"
#include "search/source.h"

/* New edges add to an entry's weight up to this many. The first seed's are its whole trace. */
#define MAX_NEW_EDGES 100u

/* A best entry weighs one more for every so many in the cover. That keeps its share of the time
 * near 2% however large the program is. */
#define COVER_PER_WEIGHT 16.0

static void offer(const void *state, const struct favoured *favoured, struct ranking *ranking)
{
    (void)state;
    for (size_t i = 0; i < favoured->cover_count; i++)
        ranking_offer(ranking, favoured->cover[i],
                      1 + sqrt(MIN(favoured->cover[i]->novelty.new_edges, MAX_NEW_EDGES)));

    double bonus = (double)favoured->cover_count / COVER_PER_WEIGHT;
    for (unsigned i = 0; i < objective_count(); i++)
        if (combination_has(favoured->chosen, i) && favoured->best[i])
            ranking_offer(ranking, favoured->best[i],
                          RECORD_WEIGHT + (objective_at(i)->is_inverse ? 0 : bonus));
}

const struct source source_favourites = { .offer = offer };
