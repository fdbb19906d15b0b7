/* The best entry of each site whose record rises without new edges. A function that does so
 * probably recurses, and may yet overtake one that is deeper now but has met a limit. */
#include "search/source.h"

#define FOLLOWED_SITES 256u

/* A site that has risen this often is a kind of its own. */
#define STEADY_RISES 4u

struct site {
    struct entry *best; /* NULL in a free place */
    unsigned rises;
};

static bool has_less_future(const struct site *one, const struct site *other)
{
    return one->rises != other->rises ? one->rises < other->rises : one->best->id < other->best->id;
}

/* The site's place. Failing that a free one, or the stalest of those that have risen least. */
static struct site *place_for(struct site *sites, uint32_t number)
{
    struct site *least = sites;
    for (struct site *place = sites; place < sites + FOLLOWED_SITES; place++) {
        if (!place->best || place->best->novelty.followed_site == number)
            return place;
        if (has_less_future(place, least))
            least = place;
    }
    *least = (struct site){ 0 };
    return least;
}

static void on_add(void *state, struct entry *entry)
{
    if (!entry->novelty.followed_site)
        return;
    struct site *site = place_for(state, entry->novelty.followed_site);
    site->rises += site->best && !(entry->novelty.reasons & KEEP_EDGE);
    site->best = entry;
}

static void offer(void *state, const struct favoured *favoured, struct offers *offers)
{
    const struct site *sites = state;
    for (const struct site *site = sites; site < sites + FOLLOWED_SITES && site->best; site++) {
        unsigned objective = (site->best->novelty.followed_site - 1) % OBJECTIVE_MAX;
        if (site->rises > 0 && combination_has(favoured->chosen, objective))
            offers->take(offers, site->best, 2 * objective + (site->rises >= STEADY_RISES));
    }
}

const struct source source_rising_sites = { FOLLOWED_SITES * sizeof(struct site), .on_add = on_add,
                                            .offer = offer };
