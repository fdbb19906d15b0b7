#include "corpus/queue.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "feedback/objectives.h"

void queue_init(struct queue *queue, const struct output *output)
{
    *queue = (struct queue){ .output = output,

                             .seed_limit = SEEDS_MAX,
                             .cache.limit_bytes = QUEUE_CACHE_BYTES };
}

void queue_free(struct queue *queue)
{
    for (size_t i = 0; i < queue->count; i++) {
        struct entry *entry = queue->entries[i];
        free(entry->name);
        free(entry->packed_edges);
        free(entry->cached);
        free(entry);
    }
    free(queue->entries);
    favoured_free(&queue->favoured);
    hash_set_free(&queue->contents);
    journal_close(&queue->journal);
    *queue = (struct queue){ 0 };
}

void queue_begin_journal(struct queue *queue)
{
    queue->journal = journal_begin(queue->output);
}

size_t queue_place_of(const struct queue *queue, uint32_t id)
{
    size_t low = 0;
    size_t high = queue->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (queue->entries[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct entry *queue_find(const struct queue *queue, uint32_t id)
{
    size_t place = queue_place_of(queue, id);
    return place < queue->count && queue->entries[place]->id == id ? queue->entries[place] : NULL;
}

bool queue_has_content(const struct queue *queue, const uint8_t *input, size_t size)
{
    return hash_set_has(&queue->contents, hash_bytes(input, size));
}

static void set_content(struct queue *queue, struct entry *entry, uint8_t *bytes, size_t size)
{
    entry->content_hash = hash_bytes(bytes, size);
    hash_set_add(&queue->contents, entry->content_hash);
    cache_put(&queue->cache, entry, bytes, size);
}

static uint32_t depth_from_name(const struct queue *queue, const char *name)
{
    uint32_t parent_id;
    const struct entry *parent =
        name_read_parent(name, &parent_id) ? queue_find(queue, parent_id) : NULL;
    return parent ? parent->depth + 1 : 1;
}

struct entry *queue_adopt(struct queue *queue, char *name, uint32_t id, uint8_t *bytes, size_t size)
{
    struct entry *entry = memory_alloc(1, sizeof *entry);
    entry->name = name;
    entry->id = id;
    entry->depth = depth_from_name(queue, name);
    set_content(queue, entry, bytes, size);

    queue->entries =
        memory_grow(queue->entries, &queue->capacity, queue->count + 1, sizeof(struct entry *));
    queue->entries[queue->count++] = entry;
    queue->pending++;
    queue->max_depth = MAX(queue->max_depth, entry->depth);
    queue->next_id = MAX(queue->next_id, id + 1);
    return entry;
}

static bool write_entry_file(const struct queue *queue, const char *name, const uint8_t *input,
                             size_t size, struct error *err)
{
    char *place = path_join("queue", name);
    bool written = output_write(queue->output, place, input, size, err);
    free(place);
    return written;
}

bool queue_add_find(struct queue *queue, const uint8_t *input, size_t size,
                    const struct origin *origin, struct novelty novelty, struct entry **added,
                    struct error *err)
{
    *added = NULL;
    if (size == 0 || queue_has_content(queue, input, size))
        return true;

    char *name = name_for_entry(queue->next_id, origin, novelty.reasons & KEEP_EDGE);
    if (!write_entry_file(queue, name, input, size, err)) {
        free(name);
        return false;
    }
    journal_add(&queue->journal, name);
    *added = queue_adopt(queue, name, queue->next_id, memory_copy(input, size), size);
    (*added)->novelty = novelty;
    if (origin->peer)
        queue->imported++;
    else if (!origin->seed)
        queue->found++;
    return true;
}

const uint8_t *queue_input(struct queue *queue, struct entry *entry, struct error *err)
{
    if (entry->cached)
        return entry->cached;

    size_t size;
    char *path = output_path(queue->output, "queue/%s", entry->name);
    uint8_t *bytes = file_read(path, INPUT_MAX_BYTES, &size, err);
    if (bytes && size > 0) {
        /* The size is taken afresh, since the user may have edited a seed that is linked here. */
        cache_put(&queue->cache, entry, bytes, size);
    } else {
        if (bytes)
            error_set(err, "Unable to read a file", "%s has become empty", path);
        error_remedy(err, "resume with -i -, and change queue/ only while the fuzzer is stopped");
        free(bytes);
    }
    free(path);
    return entry->cached;
}

bool queue_replace_input(struct queue *queue, struct entry *entry, const uint8_t *input,
                         size_t size, struct error *err)
{
    if (!write_entry_file(queue, entry->name, input, size, err))
        return false;
    set_content(queue, entry, memory_copy(input, size), size);
    return true;
}

static void challenge_best(struct queue *queue, unsigned objective, struct entry *entry)
{
    const struct entry *best = queue->favoured.best[objective];
    if (entry->values.value[objective] > (best ? best->values.value[objective] : 0))
        favoured_set_best(&queue->favoured, objective, entry);
}

/* Searches the whole queue, which is needed only when a best entry itself gets worse. */
static void reopen_record(struct queue *queue, unsigned objective)
{
    favoured_set_best(&queue->favoured, objective, NULL);
    for (size_t i = 0; i < queue->count; i++) {
        if (entry_is_usable(queue->entries[i]))
            challenge_best(queue, objective, queue->entries[i]);
    }
}

static void remove_from_totals(struct queue *queue, const struct entry *entry)
{
    if (!entry_is_usable(entry))
        return;
    queue->usable--;
    queue->total_cost -= entry->cost;
    queue->total_edges -= entry->edge_count;
}

void queue_measure(struct queue *queue, struct entry *entry, const struct run_result *run,
                   uint64_t cost)
{
    if (entry->disabled)
        return;
    uint64_t hash = trace_hash(run->edges);
    if (entry->measured && entry->trace_hash != hash)
        favoured_withdraw(&queue->favoured, entry);
    remove_from_totals(queue, entry);

    struct objective_values before = entry->values;
    entry->measured = true;
    entry->cost = MAX(cost, 1); /* or size would not count */
    entry->trace_hash = hash;
    entry->edge_count = run->edges.count;
    entry->values = objectives_of_run(run);
    for (unsigned i = 0; i < objective_count(); i++)
        if (objective_at(i)->on_request && entry->values.value[i] == 0) /* it was not asked for */
            entry->values.value[i] = before.value[i];
    queue->usable++;
    queue->total_cost += entry->cost;
    queue->total_edges += entry->edge_count;

    favoured_offer(&queue->favoured, entry, run->edges);
    for (unsigned i = 0; i < objective_count(); i++) {
        if (queue->favoured.best[i] == entry && entry->values.value[i] < before.value[i])
            reopen_record(queue, i);
        else
            challenge_best(queue, i, entry);
    }
}

void queue_set_novelty(struct entry *entry, struct novelty novelty)
{
    entry->novelty = novelty;
}

bool queue_accepts_trim(const struct queue *queue, const struct entry *entry,
                        const struct feedback *feedback, const struct run_result *run)
{
    if (trace_hash(run->edges) != entry->trace_hash ||
        !feedback_still_holds(feedback, &entry->novelty, run))
        return false;

    struct objective_values values = objectives_of_run(run);
    for (unsigned i = 0; i < objective_count(); i++) {
        bool is_best = queue->favoured.best[i] == entry && combination_has(feedback->objectives, i);
        bool must_keep = is_best || combination_has(entry->novelty.records, i);
        if (!objective_at(i)->is_inverse && must_keep && values.value[i] < entry->values.value[i])
            return false;
    }
    return true;
}

void queue_mark_fuzzed(struct queue *queue, struct entry *entry)
{
    if (entry->fuzzed)
        return;
    entry->fuzzed = true;
    queue->pending -= !entry->disabled;
    queue->favoured.pending -= entry->favoured;
}

void queue_mark_variable(struct queue *queue, struct entry *entry)
{
    queue->variable += !entry->variable;
    entry->variable = true;
}

void queue_disable(struct queue *queue, struct entry *entry)
{
    if (entry->disabled)
        return;
    remove_from_totals(queue, entry);
    entry->disabled = true;
    queue->pending -= !entry->fuzzed;

    favoured_withdraw(&queue->favoured, entry);
    for (unsigned i = 0; i < objective_count(); i++) {
        if (queue->favoured.best[i] == entry)
            reopen_record(queue, i);
    }
}
