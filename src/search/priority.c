#include "search/priority.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "feedback/objectives.h"
#include "search/source.h"
#include "search/yield.h"

extern const struct source source_aimed, source_favourites, source_newest, source_rising_sites;

static const struct source *const sources[] = {
    &source_aimed,
    &source_favourites,
    &source_newest,
    &source_rising_sites,
};

/* What each visit leaves of an entry's earlier evidence. What it has found cannot be found again.
 */
#define ENTRY_MEMORY 0.5

struct priority {
    void *states[COUNT_OF(sources)];
    size_t entries_seen;
    struct yield kinds[COUNT_OF(sources)][SOURCE_KINDS];
    struct yield all;
};

/* One choice, while the offers of one source are being taken. */
struct ranking {
    struct offers offers; /* first, so that take finds the rest */
    struct yield *kinds;
    double rates[SOURCE_KINDS]; /* each drawn at its kind's first offer */
    struct yield all;
    const struct favoured *favoured;
    double typical_run_ns;
    struct rng *rng;
    struct choice first;
    double first_yield;
};

struct priority *priority_create(void)
{
    struct priority *priority = memory_alloc(1, sizeof *priority);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        priority->states[i] = memory_alloc(1, sources[i]->state_bytes);
    return priority;
}

void priority_destroy(struct priority *priority)
{
    for (size_t i = 0; priority && i < COUNT_OF(sources); i++)
        free(priority->states[i]);
    free(priority);
}

static bool holds_record(const struct favoured *favoured, const struct entry *entry)
{
    return favoured_records_of(favoured, entry) & ~combination_of(OBJECTIVE_SPEED);
}

static void take(struct offers *offers, struct entry *entry, unsigned kind)
{
    struct ranking *ranking = (struct ranking *)offers;
    if (ranking->rates[kind] == 0)
        ranking->rates[kind] = yield_draw(ranking->kinds[kind], ranking->all, ranking->rng);

    /* The way to a greater depth or size leads through ever slower inputs. */
    bool leads = holds_record(ranking->favoured, entry);
    bool may_be_slow = leads || entry->novelty.followed_site;
    double slowness = yield_slowness(entry, ranking->typical_run_ns);
    double yield =
        yield_next(entry, ranking->rates[kind], may_be_slow ? MIN(slowness, 1) : slowness);
    if (entry->novelty.doublings > 0 && entry->parent && leads)
        yield *= yield_momentum(entry);
    if (yield < ranking->first_yield || !entry_is_usable(entry) ||
        (yield == ranking->first_yield && entry->id < ranking->first.entry->id))
        return;
    ranking->first = (struct choice){ entry, &ranking->kinds[kind] };
    ranking->first_yield = yield;
}

struct choice priority_choose(struct priority *priority, const struct queue *queue,
                              double typical_run_ns, struct rng *rng)
{
    struct ranking ranking = { .offers.take = take,
                               .all = priority->all,
                               .favoured = &queue->favoured,
                               .typical_run_ns = typical_run_ns,
                               .rng = rng,
                               .first_yield = -1 };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        for (size_t next = priority->entries_seen; sources[i]->on_add && next < queue->count;
             next++)
            sources[i]->on_add(priority->states[i], queue->entries[next]);
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        ranking.kinds = priority->kinds[i];
        memset(ranking.rates, 0, sizeof ranking.rates);
        sources[i]->offer(priority->states[i], &queue->favoured, &ranking.offers);
        if (sources[i]->excludes_later && ranking.first.entry)
            break;
    }
    priority->entries_seen = queue->count;
    return ranking.first;
}

void priority_learn(struct priority *priority, struct choice choice, double runs, double reward)
{
    struct entry *entry = choice.entry;
    double exposure = yield_exposure(entry->fuzz_runs + runs) - yield_exposure(entry->fuzz_runs);
    entry->fuzz_runs += runs;
    entry->reward = entry->reward * ENTRY_MEMORY + reward;
    entry->expected_reward =
        entry->expected_reward * ENTRY_MEMORY + exposure * yield_mean(priority->all);

    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (size_t kind = 0; kind < SOURCE_KINDS; kind++)
            yield_fade(&priority->kinds[i][kind], exposure);
    yield_fade(&priority->all, exposure);
    yield_add(&priority->all, reward, exposure);
    if (choice.kind)
        yield_add(choice.kind, reward, exposure);
}
