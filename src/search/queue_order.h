/* The choice of the next entry. AFL goes round and round in order of id, mostly skipping those that
 * are not favoured. No entry is skipped more than 99 times in 100, so that looks at about 100
 * entries at most, however long the queue is. With by_promise, most visits go to the entry that
 * promise.h names instead. */
#ifndef MOBFUZZ_SEARCH_QUEUE_ORDER_H
#define MOBFUZZ_SEARCH_QUEUE_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/rng.h"
#include "corpus/queue.h"
#include "search/priority.h"

/* Each run pays for this many steps, of about a nanosecond, of bringing the favoured set up to
 * date. That keeps it under 1% of the time of even a very fast target. */
#define COVER_STEPS_PER_RUN 16u

/* All zero starts at the first entry. The caller may set the first three. */
struct schedule {
    bool by_promise;
    uint64_t cycles_done;
    uint64_t cycles_without_finds;

    size_t next;
    size_t count_at_cycle_start;
    uint64_t runs_at_last_cull;
    uint64_t visits;
    struct climbers climbers;
};

/* Goes on from the entry with this id, or from the one after it. */
void schedule_start_at(struct schedule *schedule, const struct queue *queue, uint32_t id);

/* NULL only if no entry is usable. Runs is the number of runs so far: the favoured set is brought
 * up to date as often as they can pay for. Call queue_mark_fuzzed after the visit. */
struct entry *schedule_next(struct schedule *schedule, struct queue *queue, uint64_t runs,
                            struct rng *rng);

#endif
