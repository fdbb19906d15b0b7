#include "search/priority.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/source.h"

extern const struct source source_favourites, source_objective_seeds, source_rising_sites;

static const struct source *const sources[] = {
    &source_favourites,
    &source_objective_seeds,
    &source_rising_sites,
};

struct priority {
    void *states[COUNT_OF(sources)];
    size_t entries_seen;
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

struct entry *priority_first(struct priority *priority, const struct queue *queue)
{
    struct ranking ranking = { 0 };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        for (size_t next = priority->entries_seen; sources[i]->on_add && next < queue->count;
             next++)
            sources[i]->on_add(priority->states[i], queue->entries[next]);
        sources[i]->offer(priority->states[i], &queue->favoured, &ranking);
    }
    priority->entries_seen = queue->count;
    return ranking.first;
}
