/* The newest entries that were kept for an objective. They are the steps towards its next record,
 * though few of them are favoured. */
#include <math.h>

#include "base/numbers.h"
#include "search/source.h"

#define REMEMBERED 256u

struct seeds {
    struct entry *ring[REMEMBERED];
    size_t added;
};

static combination kept_for(const struct entry *entry)
{
    return entry->novelty.records | entry->novelty.sites;
}

static void on_add(void *state, struct entry *entry)
{
    struct seeds *seeds = state;
    if (kept_for(entry))
        seeds->ring[seeds->added++ % REMEMBERED] = entry;
}

/* By how near the entry comes to the record of a chosen objective that it was kept for. */
static double weight_of(const struct entry *entry, const struct favoured *favoured)
{
    double nearest = 0;
    for (combination rest = kept_for(entry) & favoured->chosen; rest; rest &= rest - 1) {
        int objective = __builtin_ctz(rest);
        const struct entry *best = favoured->best[objective];
        if (best)
            nearest = MAX(nearest, entry->values.value[objective] / best->values.value[objective]);
    }
    return RECORD_WEIGHT * sqrt(nearest);
}

static void offer(const void *state, const struct favoured *favoured, struct ranking *ranking)
{
    const struct seeds *seeds = state;
    for (size_t i = 0; i < MIN(seeds->added, REMEMBERED); i++)
        ranking_offer(ranking, seeds->ring[i], weight_of(seeds->ring[i], favoured));
}

const struct source source_objective_seeds = { sizeof(struct seeds), on_add, offer };
