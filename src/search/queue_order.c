#include "search/queue_order.h"

#include "config.h"

void queue_order_start_at(struct queue_order *order, const struct queue *queue, uint32_t id)
{
    size_t place = queue_place_of(queue, id);
    order->next = place < queue->count ? place : 0;
}

static unsigned skip_percent(const struct queue_order *order, const struct queue *queue,
                             const struct entry *entry)
{
    if (queue->favoured.pending > 0)
        return entry->favoured && !entry->fuzzed ? 0 : SKIP_FOR_FAVOURITE_PERCENT;
    /* Without coverage, as under -n, there is no cover to prefer. */
    if (entry->favoured || queue->count <= SKIP_MIN_QUEUE || queue->total_edges == 0)
        return 0;
    return order->cycles_done > 0 && !entry->fuzzed ? SKIP_NEW_PERCENT : SKIP_OLD_PERCENT;
}

static void end_cycle(struct queue_order *order, const struct queue *queue)
{
    bool had_finds = queue->count > order->count_at_cycle_start;
    order->cycles_without_finds = had_finds ? 0 : order->cycles_without_finds + 1;
    order->cycles_done++;
    order->count_at_cycle_start = queue->count;
    order->next = 0;
}

struct entry *queue_order_next(struct queue_order *order, const struct queue *queue,
                               struct rng *rng)
{
    if (order->count_at_cycle_start == 0)
        order->count_at_cycle_start = queue->count;
    for (;;) {
        if (order->next >= queue->count)
            end_cycle(order, queue);
        struct entry *entry = queue->entries[order->next++];
        if (entry_is_usable(entry) && !rng_chance(rng, skip_percent(order, queue, entry)))
            return entry;
    }
}
