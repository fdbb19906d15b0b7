#include "corpus/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash_set.h"
#include "base/memory.h"

/* Each section lists the content hashes of the entries that it is true of. */
static const char FUZZED_SECTION[] = "fuzzed.1";
static const char TRIMMED_SECTION[] = "trimmed.1";

/* One of these with only the program's hash, and then one for each entry. */
static const char LEARNED_SECTION[] = "learned.1";
struct learned {
    uint64_t content_hash;
    double fuzz_runs, reward, expected_reward;
    uint32_t diff_start, diff_end;
    uint8_t has_diff, quickly_solved, colorized, unused[5];
};

static int compare_hashes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

static void save_learned(const struct queue *queue, struct state *state, uint64_t program)
{
    struct learned *all = memory_alloc(queue->count + 1, sizeof *all);
    all[0].content_hash = program;
    for (size_t i = 0; i < queue->count; i++) {
        const struct entry *entry = queue->entries[i];
        all[1 + i] = (struct learned){ entry->content_hash,  entry->fuzz_runs,
                                       entry->reward,        entry->expected_reward,
                                       entry->diff.start,    entry->diff.end,
                                       entry->diff.is_known, entry->quickly_solved,
                                       entry->colorized,     { 0 } };
    }
    state_put(state, LEARNED_SECTION, all, (queue->count + 1) * sizeof *all);
    free(all);
}

static void restore_learned(struct queue *queue, const struct state *state, uint64_t program)
{
    size_t size;
    const void *section = state_find(state, LEARNED_SECTION, &size);
    if (!section || size < sizeof(struct learned))
        return;
    struct learned *all = memory_copy(section, size);
    size_t count = size / sizeof *all - 1;
    qsort(all + 1, count, sizeof *all, compare_hashes);
    for (size_t i = 0; i < queue->count; i++) {
        struct entry *entry = queue->entries[i];
        const struct learned *own =
            bsearch(&entry->content_hash, all + 1, count, sizeof *all, compare_hashes);
        if (own && own->diff_start <= own->diff_end && own->diff_end <= entry->size)
            entry->diff = (struct diff_range){ own->has_diff, own->diff_start, own->diff_end };
        if (!own || all[0].content_hash != program)
            continue;
        entry->quickly_solved = own->quickly_solved;
        entry->colorized = own->colorized;
        entry->fuzz_runs = fmax(own->fuzz_runs, 0);
        entry->reward = fmax(own->reward, 0);
        entry->expected_reward = fmax(own->expected_reward, 0);
    }
    free(all);
}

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

void progress_save(const struct queue *queue, struct state *state, uint64_t program)
{
    save_section(queue, is_fuzzed, FUZZED_SECTION, state);
    save_section(queue, is_trimmed, TRIMMED_SECTION, state);
    save_learned(queue, state, program);
}

void progress_restore(struct queue *queue, const struct state *state, uint64_t program)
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
    restore_learned(queue, state, program);
}
