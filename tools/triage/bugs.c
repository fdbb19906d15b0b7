#include "tools/triage/bugs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"

void bugs_add(struct bugs *bugs, struct specimen specimen)
{
    grouping_learn(&bugs->grouping, &specimen.crash);
    bugs->specimens = memory_grow(bugs->specimens, &bugs->specimen_capacity,
                                  bugs->specimen_count + 1, sizeof specimen);
    bugs->specimens[bugs->specimen_count++] = specimen;
}

struct sighting {
    uint64_t hash; /* of a signature */
    size_t specimen;
};

static int compare_sightings(const void *a, const void *b)
{
    uint64_t first = ((const struct sighting *)a)->hash;
    uint64_t second = ((const struct sighting *)b)->hash;
    return (first > second) - (first < second);
}

/* Sorted, so that those of one signature are neighbours. */
static struct sighting *list_sightings(const struct bugs *bugs, size_t *count)
{
    size_t capacity = 1;
    struct sighting *sightings = memory_alloc(capacity, sizeof *sightings);
    *count = 0;
    for (size_t i = 0; i < bugs->specimen_count; i++) {
        struct signatures own = { 0 };
        signatures_add(&own, &bugs->grouping, &bugs->specimens[i].crash);
        sightings = memory_grow(sightings, &capacity, *count + own.count, sizeof *sightings);
        for (size_t k = 0; k < own.count; k++)
            sightings[(*count)++] = (struct sighting){ own.items[k].hash, i };
        free(own.items);
    }
    qsort(sightings, *count, sizeof *sightings, compare_sightings);
    return sightings;
}

static size_t first_of_bug(size_t *links, size_t specimen)
{
    while (links[specimen] != specimen)
        specimen = links[specimen] = links[links[specimen]];
    return specimen;
}

/* Links each specimen to an earlier one of its bug, or to itself. A new cycle may join several that
 * had nothing in common. */
static size_t *link_specimens(const struct bugs *bugs)
{
    size_t *links = memory_alloc(bugs->specimen_count, sizeof *links);
    for (size_t i = 0; i < bugs->specimen_count; i++)
        links[i] = i;
    size_t count;
    struct sighting *sightings = list_sightings(bugs, &count);
    for (size_t i = 1; i < count; i++) {
        size_t a = first_of_bug(links, sightings[i - 1].specimen);
        size_t b = first_of_bug(links, sightings[i].specimen);
        if (sightings[i - 1].hash == sightings[i].hash)
            links[MAX(a, b)] = MIN(a, b);
    }
    free(sightings);
    return links;
}

static bool is_better_example(const struct specimen *a, const struct specimen *b)
{
    if (a->is_cut_short != b->is_cut_short)
        return b->is_cut_short;
    if (crash_is(&a->crash, KIND_SLOW) != crash_is(&b->crash, KIND_SLOW))
        return crash_is(&b->crash, KIND_SLOW);
    return a->build != b->build ? a->build < b->build : a->size < b->size;
}

static void absorb(struct bug *bug, const struct grouping *grouping, struct specimen *specimen)
{
    const struct name_list *files = &bug->files;
    if (files->count == 0 || strcmp(files->names[files->count - 1], specimen->path) != 0)
        name_list_add(&bug->files, specimen->path);
    signatures_add(&bug->signatures, grouping, &specimen->crash);
    signature_add_cycle(&specimen->crash, &bug->cycle);
    bug->is_of_hangs = (!bug->example || bug->is_of_hangs) &&
                       (specimen->is_of_hangs || crash_family(&specimen->crash) == FAMILY_HANG);
    if (!bug->example || specimen->found_unix < bug->first_found_unix)
        bug->first_found_unix = specimen->found_unix;
    if (!bug->example || is_better_example(specimen, bug->example))
        bug->example = specimen;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct signature *)a)->id, ((const struct signature *)b)->id);
}

static int compare_bugs(const void *a, const void *b)
{
    const struct bug *first = a;
    const struct bug *second = b;
    if (first->first_found_unix != second->first_found_unix)
        return first->first_found_unix < second->first_found_unix ? -1 : 1;
    int order = strcmp(first->files.names[0], second->files.names[0]);
    return order ? order : strcmp(first->id, second->id);
}

void bugs_sort_out(struct bugs *bugs)
{
    size_t *links = link_specimens(bugs);
    size_t *bug_of = memory_alloc(bugs->specimen_count, sizeof *bug_of);
    bugs->items = memory_alloc(bugs->specimen_count, sizeof *bugs->items);
    for (size_t i = 0; i < bugs->specimen_count; i++) {
        size_t first = first_of_bug(links, i);
        bug_of[i] = first == i ? bugs->count++ : bug_of[first];
        absorb(&bugs->items[bug_of[i]], &bugs->grouping, &bugs->specimens[i]);
    }
    free(bug_of);
    free(links);

    for (struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
        name_list_sort(&bug->files);
        name_list_sort(&bug->cycle);
        qsort(bug->signatures.items, bug->signatures.count, sizeof(struct signature), compare_ids);
        memcpy(bug->id, bug->signatures.items[0].id, sizeof bug->id);
        signature_name(bug->name, &bugs->grouping, &bug->example->crash, &bug->cycle);
    }
    qsort(bugs->items, bugs->count, sizeof *bugs->items, compare_bugs);
    bugs_part_ids(bugs);
}

static void make_unique(char *text, size_t capacity, struct hash_set *taken)
{
    size_t length = MIN(strlen(text), capacity - sizeof "-4294967295");
    for (unsigned number = 2; hash_set_has(taken, hash_bytes(text, strlen(text))); number++)
        snprintf(text + length, capacity - length, "-%u", number);
    hash_set_add(taken, hash_bytes(text, strlen(text)));
}

void bugs_part_ids(struct bugs *bugs)
{
    struct hash_set taken = { 0 };
    for (struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
        make_unique(bug->id, sizeof bug->id, &taken);
        make_unique(bug->name, sizeof bug->name, &taken);
    }
    hash_set_free(&taken);
}

bool bugs_is_of(const struct bugs *bugs, const struct bug *bug, const struct crash *crash)
{
    struct signatures own = { 0 };
    signatures_add(&own, &bugs->grouping, crash);
    bool is_same = signatures_meet(&own, &bug->signatures);
    free(own.items);
    return is_same;
}

const struct frame *bug_place(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    for (size_t i = 1; i < crash->stack.count; i++)
        if (name_list_has(&bug->cycle, crash->stack.frames[i].key))
            return &crash->stack.frames[i];
    return crash->stack.count > 0 ? &crash->stack.frames[crash->place] : NULL;
}

const struct frame *bug_caller(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    return crash->blamed != crash->place ? &crash->stack.frames[crash->blamed] : NULL;
}

bool bug_is_hang(const struct bug *bug)
{
    return crash_family(&bug->example->crash) == FAMILY_HANG;
}

void bugs_free(struct bugs *bugs)
{
    for (struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
        free(bug->signatures.items);
        name_list_free(&bug->cycle);
        name_list_free(&bug->files);
        free(bug->folder);
        free(bug->ticket_input_path);
        free(bug->input_path);
        free(bug->command);
    }
    for (size_t i = 0; i < bugs->specimen_count; i++) {
        free(bugs->specimens[i].path);
        crash_free(&bugs->specimens[i].crash);
    }
    free(bugs->items);
    free(bugs->specimens);
    hash_set_free(&bugs->grouping.recursive);
}
