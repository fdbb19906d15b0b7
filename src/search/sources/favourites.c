/* The favoured set: the best entry of each of the round's objectives, and the cover of all edges,
 * by how many edges an entry was the first to reach. */
#include "search/source.h"

/* None, one, and then a kind for each fourfold. */
static unsigned kind_of(uint32_t new_edges)
{
    return new_edges == 0 ? 0 : 1u + (new_edges > 1) + (new_edges > 4) + (new_edges > 16);
}

static void offer(void *state, const struct favoured *favoured, struct offers *offers)
{
    (void)state;
    for (unsigned i = 0; i < OBJECTIVE_MAX; i++)
        if (combination_has(favoured->chosen, i) && favoured->best[i])
            offers->take(offers, favoured->best[i], i);
    for (size_t i = 0; i < favoured->cover_count; i++)
        offers->take(offers, favoured->cover[i],
                     OBJECTIVE_MAX + kind_of(favoured->cover[i]->novelty.new_edges));
}

const struct source source_favourites = { .offer = offer };
