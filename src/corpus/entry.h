/* One input in the queue. Its address stays the same until queue_free. */
#ifndef MOBFUZZ_CORPUS_ENTRY_H
#define MOBFUZZ_CORPUS_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/diff_range.h"
#include "base/objective_set.h"
#include "feedback/feedback.h"

struct entry {
    /* The stages write these. The first two last through a resume. */
    bool trimmed;
    bool deterministic_done;
    bool calibrated;
    bool quickly_solved; /* by the input-to-state stage */
    bool colorized;
    uint32_t timeout_ms; /* for its mutants, if they need more than the usual; else 0 */
    struct diff_range diff;
    const struct entry *parent; /* NULL unless this process has made it */

    /* The campaign writes these whenever it measures the entry. The sets have a bit for each group
     * of aims: those to which no earlier entry came nearer, and of those, where it did something
     * new. */
    struct aim_nearness nearness;
    uint32_t nearest_to_aims;
    uint32_t new_at_aims;

    /* The search writes these. */
    unsigned cycles_late; /* for AFL's energy rule */
    double fuzz_runs;     /* the time that havoc has spent on it, in typical runs */
    double reward;        /* for what that found */
    double expected_reward;

    /* The rest is changed only through queue.h. */
    char *name;  /* of its file in queue/ */
    uint32_t id; /* in the name; not its place in the queue, if files were deleted */
    uint32_t size;
    uint32_t depth; /* 1 for a seed */
    uint64_t content_hash;
    struct novelty novelty; /* what it was kept for */

    /* Set once it is measured. */
    uint64_t cost; /* of one run, in the caller's unit */
    uint64_t trace_hash;
    struct objective_values values;
    uint32_t edge_count;

    bool measured;
    bool fuzzed;
    bool variable; /* its trace differs from run to run */
    bool disabled; /* it keeps its file, but is never chosen */
    bool favoured;

    /* Private to favoured.c. */
    bool in_cover;
    uint32_t edges_won;
    uint8_t *packed_edges; /* only while edges_won > 0 */

    /* Private to cache.c. */
    uint8_t *cached;
    struct entry *next_cached;

    /* Private to publish.c. */
    bool published;
    uint8_t markers; /* a bit for each marker file that exists */
};

#endif
