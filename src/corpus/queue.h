/* The inputs worth mutating, in order of id. Each is a file in queue/ before it is an entry, so
 * the files are the truth and memory is a cache. Adding, reading and choosing an entry cost the
 * same however long the queue is. */
#ifndef MOBFUZZ_CORPUS_QUEUE_H
#define MOBFUZZ_CORPUS_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/hash_set.h"
#include "base/run.h"
#include "corpus/cache.h"
#include "corpus/entry.h"
#include "corpus/favoured.h"
#include "corpus/journal.h"
#include "corpus/names.h"
#include "corpus/output.h"
#include "feedback/feedback.h"

/* Read it freely; change it only by the functions. */
struct queue {
    struct entry **entries;
    size_t count;
    struct favoured favoured;

    size_t pending; /* neither fuzzed nor disabled */
    size_t variable;
    size_t found;    /* by this process's own mutations */
    size_t imported; /* by this process, from peers */
    uint32_t max_depth;
    size_t front_size; /* of the Pareto front, at the last publish_queue */

    /* Over the entries that are measured and not disabled. */
    size_t usable;
    uint64_t total_cost;
    uint64_t total_edges;

    const struct output *output;
    struct journal journal;
    size_t seed_limit;
    size_t capacity;
    uint32_t next_id;
    struct hash_set contents;
    struct cache cache;
};

/* The output must outlive the queue. */
void queue_init(struct queue *queue, const struct output *output);
void queue_free(struct queue *queue);

/* Once the seeds are in. From then on, peers hear of each find through journal.h. */
void queue_begin_journal(struct queue *queue);

/* Saves the input in queue/ and appends its entry, which then needs queue_measure. Sets *added to
 * NULL, and succeeds, if the input is empty or the queue has had these bytes before. A made-up
 * seed comes this way too. */
bool queue_add_find(struct queue *queue, const uint8_t *input, size_t size,
                    const struct origin *origin, struct novelty novelty, struct entry **added,
                    struct error *err);

/* Appends an entry for a file that is in queue/ already. Ids must not fall. Takes over the name and
 * the bytes. */
struct entry *queue_adopt(struct queue *queue, char *name, uint32_t id, uint8_t *bytes,
                          size_t size);

bool queue_has_content(const struct queue *queue, const uint8_t *input, size_t size);

/* The entry with this id, or NULL. */
struct entry *queue_find(const struct queue *queue, uint32_t id);

/* The place of the first entry whose id is at least this; count if there is none. */
size_t queue_place_of(const struct queue *queue, uint32_t id);

/* The entry's bytes, or NULL if its file can no longer be read. Read entry->size afterwards. They
 * last only until the next call that reads, adds or replaces an input: copy them to keep them. */
const uint8_t *queue_input(struct queue *queue, struct entry *entry, struct error *err);

/* Records a run of the entry, with its trace, and lets the entry compete for favour. Cost is the
 * time of a run, by whichever clock the campaign's decisions read. May be called again. */
void queue_measure(struct queue *queue, struct entry *entry, const struct run_result *run,
                   uint64_t cost);

/* For a seed, which has no novelty until it has run. */
void queue_set_novelty(struct entry *entry, struct novelty novelty);

/* True if a shorter input that gave this run, with its trace, may stand in for the entry: it has
 * the same edges, all that the entry was kept for, and the records that it holds but for speed. The
 * caller checks the outcome. */
bool queue_accepts_trim(const struct queue *queue, const struct entry *entry,
                        const struct feedback *feedback, const struct run_result *run);

/* Replaces the entry's file, and not a seed that is linked to it. The input is not empty. Then
 * queue_measure the entry again. */
bool queue_replace_input(struct queue *queue, struct entry *entry, const uint8_t *input,
                         size_t size, struct error *err);

void queue_mark_fuzzed(struct queue *queue, struct entry *entry);
void queue_mark_variable(struct queue *queue, struct entry *entry);

/* For an entry that crashes or times out. */
void queue_disable(struct queue *queue, struct entry *entry);

static inline bool entry_is_usable(const struct entry *entry)
{
    return entry->measured && !entry->disabled;
}

#endif
