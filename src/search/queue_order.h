/* AFL's order: round and round by id, mostly skipping the entries that are not favoured. None is
 * skipped more than 99 times in 100, so a choice looks at about 100 entries at most. */
#ifndef MOBFUZZ_SEARCH_QUEUE_ORDER_H
#define MOBFUZZ_SEARCH_QUEUE_ORDER_H

#include <stddef.h>
#include <stdint.h>

#include "base/rng.h"
#include "corpus/queue.h"

/* All zero starts at the first entry. */
struct queue_order {
    uint64_t cycles_done;
    uint64_t cycles_without_finds;
    size_t next;
    size_t count_at_cycle_start;
};

/* Goes on from the entry with this id, or from the one after it. */
void queue_order_start_at(struct queue_order *order, const struct queue *queue, uint32_t id);

/* The queue must have a usable entry. */
struct entry *queue_order_next(struct queue_order *order, const struct queue *queue,
                               struct rng *rng);

#endif
