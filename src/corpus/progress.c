#include "corpus/progress.h"

#include <stdlib.h>

#include "base/hash_set.h"
#include "base/memory.h"

/* Each section lists the content hashes of the entries that it is true of. */
static const char FUZZED_SECTION[] = "fuzzed.1";
static const char TRIMMED_SECTION[] = "trimmed.1";

static bool is_fuzzed(const struct entry *entry)
{
    return entry->fuzzed;
}

static bool is_trimmed(const struct entry *entry)
{
    return entry->trimmed;
}

static void save_section(const struct queue *queue, bool (*is_member)(const struct entry *),
                         const char *name, struct state *state)
{
    uint64_t *hashes = memory_alloc(queue->count, sizeof *hashes);
    size_t count = 0;
    for (size_t i = 0; i < queue->count; i++) {
        if (is_member(queue->entries[i]))
            hashes[count++] = queue->entries[i]->content_hash;
    }
    state_put(state, name, hashes, count * sizeof *hashes);
    free(hashes);
}

static struct hash_set load_section(const struct state *state, const char *name)
{
    struct hash_set set = { 0 };
    size_t size;
    const void *section = state_find(state, name, &size);
    if (!section)
        return set;
    uint64_t *hashes = memory_copy(section, size);
    for (size_t i = 0; i < size / sizeof *hashes; i++)
        hash_set_add(&set, hashes[i]);
    free(hashes);
    return set;
}

void progress_save(const struct queue *queue, struct state *state)
{
    save_section(queue, is_fuzzed, FUZZED_SECTION, state);
    save_section(queue, is_trimmed, TRIMMED_SECTION, state);
}

void progress_restore(struct queue *queue, const struct state *state)
{
    struct hash_set fuzzed = load_section(state, FUZZED_SECTION);
    struct hash_set trimmed = load_section(state, TRIMMED_SECTION);
    for (size_t i = 0; i < queue->count; i++) {
        struct entry *entry = queue->entries[i];
        if (hash_set_has(&fuzzed, entry->content_hash))
            queue_mark_fuzzed(queue, entry);
        if (hash_set_has(&trimmed, entry->content_hash))
            entry->trimmed = true;
    }
    hash_set_free(&fuzzed);
    hash_set_free(&trimmed);
}
