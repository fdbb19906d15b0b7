/* The entries that have come nearest to an aim, which are those that reach it once any does. The
 * aims take turns, so one that every input reaches does not starve one that few do. */
#include "base/numbers.h"
#include "search/source.h"

#define REMEMBERED 128u

/* One choice in so many is left to the other sources, since the way to an aim may lead through code
 * that seems far from it. */
#define CHOICES_PER_FREE_ONE 4u

struct group {
    struct entry *newest[REMEMBERED];
    size_t added;
};

struct aimed {
    struct group groups[AIM_GROUPS];
    unsigned turn;
    unsigned choices;
};

static void on_add(void *state, struct entry *entry)
{
    struct aimed *aimed = state;
    for (size_t i = 0; i < AIM_GROUPS; i++) {
        struct group *group = &aimed->groups[i];
        if (entry->nearest_to_aims >> i & 1)
            group->newest[group->added++ % REMEMBERED] = entry;
    }
}

static void offer_if_nearest(struct offers *offers, const struct favoured *favoured, size_t group,
                             struct entry *entry)
{
    if (entry->nearness.of_group[group] == favoured->nearest.of_group[group])
        offers->take(offers, entry, entry->novelty.reasons & KEEP_EDGE ? 2 : entry->favoured);
}

/* False if no entry has a way to any aim. */
static bool pass_turn(struct aimed *aimed)
{
    for (size_t tries = 0; tries < AIM_GROUPS; tries++) {
        aimed->turn = (aimed->turn + 1) % AIM_GROUPS;
        if (aimed->groups[aimed->turn].added > 0)
            return true;
    }
    return false;
}

static void offer(void *state, const struct favoured *favoured, struct offers *offers)
{
    struct aimed *aimed = state;
    if (++aimed->choices % CHOICES_PER_FREE_ONE == 0 || !pass_turn(aimed))
        return;
    const struct group *group = &aimed->groups[aimed->turn];
    for (size_t i = 0; i < MIN(group->added, REMEMBERED); i++)
        offer_if_nearest(offers, favoured, aimed->turn, group->newest[i]);
    for (size_t i = 0; i < favoured->cover_count; i++)
        offer_if_nearest(offers, favoured, aimed->turn, favoured->cover[i]);
}

const struct source source_aimed = { sizeof(struct aimed), on_add, offer, .excludes_later = true };
