/* The best entry of each site whose record rises without new edges. A function that does so
 * probably recurses, and may yet overtake one that is deeper now but has met a limit. */
#include "base/numbers.h"
#include "search/source.h"

#define FOLLOWED_SITES 256u

#define WEIGHT_PER_RISE 4u
#define SITE_MAX_WEIGHT 16u

/* One recursion may end in many functions. So together the sites weigh no more than one may, and
 * this much for each entry of the cover, which is about a seventh of what those weigh. */
#define WEIGHT_PER_FAVOURITE 0.5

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

static double weight_of(const struct site *site, combination chosen)
{
    return combination_has(chosen, (site->best->novelty.followed_site - 1) % OBJECTIVE_MAX)
               ? MIN(WEIGHT_PER_RISE * site->rises, SITE_MAX_WEIGHT)
               : 0;
}

static void offer(const void *state, const struct favoured *favoured, struct ranking *ranking)
{
    const struct site *sites = state;
    size_t count = 0;
    double total = 0;
    while (count < FOLLOWED_SITES && sites[count].best)
        total += weight_of(&sites[count++], favoured->chosen);
    double limit = SITE_MAX_WEIGHT + WEIGHT_PER_FAVOURITE * (double)favoured->cover_count;
    double scale = limit / MAX(total, limit);
    for (size_t i = 0; i < count; i++)
        ranking_offer(ranking, sites[i].best, scale * weight_of(&sites[i], favoured->chosen));
}

const struct source source_rising_sites = { FOLLOWED_SITES * sizeof(struct site), on_add, offer };
