/* The newest entries that were kept for each of the round's objectives, and for a hit count. They
 * are the steps towards the next record, though few of them are favoured. */
#include "base/numbers.h"
#include "search/source.h"

#define REMEMBERED 128u
#define HIT_COUNTS OBJECTIVE_MAX /* the kind after those of the objectives */

struct ring {
    struct entry *entries[REMEMBERED];
    size_t added;
};

/* An entry that has got further than its parent takes the parent's place. */
static struct entry **place_for(struct ring *ring, const struct entry *entry, unsigned kind)
{
    const struct entry *parent = entry->parent;
    if (parent && kind != HIT_COUNTS && entry->values.value[kind] > parent->values.value[kind])
        for (size_t i = 0; i < MIN(ring->added, REMEMBERED); i++)
            if (ring->entries[i] == parent)
                return &ring->entries[i];
    return &ring->entries[ring->added++ % REMEMBERED];
}

static void on_add(void *state, struct entry *entry)
{
    const struct novelty *novelty = &entry->novelty;
    combination kinds = novelty->records | novelty->sites;
    if (novelty->reasons == KEEP_BUCKET)
        kinds = combination_of(HIT_COUNTS);
    for (; kinds; kinds &= kinds - 1) {
        unsigned kind = (unsigned)__builtin_ctz(kinds);
        *place_for((struct ring *)state + kind, entry, kind) = entry;
    }
}

static void offer(void *state, const struct favoured *favoured, struct offers *offers)
{
    for (combination kinds = favoured->chosen | combination_of(HIT_COUNTS); kinds;
         kinds &= kinds - 1) {
        unsigned kind = (unsigned)__builtin_ctz(kinds);
        const struct ring *ring = (struct ring *)state + kind;
        for (size_t i = 0; i < MIN(ring->added, REMEMBERED); i++)
            offers->take(offers, ring->entries[i], kind);
    }
}

const struct source source_newest = { (HIT_COUNTS + 1) * sizeof(struct ring), .on_add = on_add,
                                      .offer = offer };
