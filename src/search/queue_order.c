#include "search/queue_order.h"

#include "config.h"

void schedule_start_at(struct schedule *schedule, const struct queue *queue, uint32_t id)
{
    size_t place = queue_place_of(queue, id);
    schedule->next = place < queue->count ? place : 0;
}

static unsigned skip_percent(const struct schedule *schedule, const struct queue *queue,
                             const struct entry *entry)
{
    if (queue->favoured.pending > 0)
        return entry->favoured && !entry->fuzzed ? 0 : SKIP_FOR_FAVOURITE_PERCENT;
    /* Without coverage, as under -n, there is no cover to prefer. */
    if (entry->favoured || queue->count <= SKIP_MIN_QUEUE || queue->total_edges == 0)
        return 0;
    return schedule->cycles_done > 0 && !entry->fuzzed ? SKIP_NEW_PERCENT : SKIP_OLD_PERCENT;
}

static void end_cycle(struct schedule *schedule, const struct queue *queue)
{
    bool had_finds = queue->count > schedule->count_at_cycle_start;
    schedule->cycles_without_finds = had_finds ? 0 : schedule->cycles_without_finds + 1;
    schedule->cycles_done++;
    schedule->count_at_cycle_start = queue->count;
    schedule->next = 0;
}

static struct entry *next_in_order(struct schedule *schedule, const struct queue *queue,
                                   struct rng *rng)
{
    for (;;) {
        if (schedule->next >= queue->count)
            end_cycle(schedule, queue);
        struct entry *entry = queue->entries[schedule->next++];
        if (entry_is_usable(entry) && !rng_chance(rng, skip_percent(schedule, queue, entry)))
            return entry;
    }
}

struct entry *schedule_next(struct schedule *schedule, struct queue *queue, uint64_t runs,
                            struct rng *rng)
{
    if (queue->usable == 0)
        return NULL;
    if (schedule->count_at_cycle_start == 0)
        schedule->count_at_cycle_start = queue->count;

    uint64_t steps_paid_for = (runs - schedule->runs_at_last_cull) * COVER_STEPS_PER_RUN;
    if (queue->favoured.stale && steps_paid_for >= queue->favoured.cull_steps) {
        favoured_cull(&queue->favoured);
        schedule->runs_at_last_cull = runs;
    }

    bool in_order = !schedule->by_promise || schedule->visits++ % VISITS_PER_ORDERED_VISIT == 0;
    struct entry *entry = in_order ? NULL : most_promising(&schedule->climbers, queue);
    return entry ? entry : next_in_order(schedule, queue, rng);
}
