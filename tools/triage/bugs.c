#include "tools/triage/bugs.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "tools/triage/signature.h"

void bugs_add(struct bugs *bugs, struct specimen specimen)
{
    signature_add_recursion(&specimen.crash, &bugs->recursive);
    bugs->specimens = memory_grow(bugs->specimens, &bugs->specimen_capacity,
                                  bugs->specimen_count + 1, sizeof specimen);
    bugs->specimens[bugs->specimen_count++] = specimen;
}

/* A bug with no files yet. */
static struct bug identify(const struct bugs *bugs, const struct crash *crash)
{
    struct bug bug = { 0 };
    if (crash_is_overflow(crash))
        signature_add_recursion(crash, &bug.cycle);
    if (bug.cycle.count == 0)
        bug.signature = signature_of(crash, bugs->depth, &bugs->recursive);
    return bug;
}

static bool are_one(const struct bug *a, const struct bug *b)
{
    if (a->signature && b->signature)
        return strcmp(a->signature, b->signature) == 0;
    return signature_cycles_meet(&a->cycle, &b->cycle);
}

static void bug_free(struct bug *bug)
{
    name_list_free(&bug->files);
    name_list_free(&bug->cycle);
    free(bug->signature);
    free(bug->input_path);
    free(bug->command);
}

static bool is_better_example(const struct specimen *a, const struct specimen *b)
{
    return a->build != b->build ? a->build < b->build : a->size < b->size;
}

static void absorb(struct bug *bug, struct bug *other)
{
    for (size_t i = 0; i < other->files.count; i++)
        name_list_add(&bug->files, other->files.names[i]);
    for (size_t i = 0; i < other->cycle.count; i++)
        if (!name_list_has(&bug->cycle, other->cycle.names[i]))
            name_list_add(&bug->cycle, other->cycle.names[i]);
    if (is_better_example(other->example, bug->example))
        bug->example = other->example;
    bug->first_found_unix = MIN(bug->first_found_unix, other->first_found_unix);
    bug_free(other);
}

/* A new cycle may join several that had nothing in common. */
static void place(struct bugs *bugs, const struct specimen *specimen)
{
    struct bug bug = identify(bugs, &specimen->crash);
    bug.example = specimen;
    bug.first_found_unix = specimen->found_unix;
    name_list_add(&bug.files, specimen->path);

    size_t kept = 0;
    for (size_t i = 0; i < bugs->count; i++) {
        if (are_one(&bugs->items[i], &bug)) {
            absorb(&bugs->items[i], &bug);
            bug = bugs->items[i];
        } else {
            bugs->items[kept++] = bugs->items[i];
        }
    }
    bugs->items[kept] = bug;
    bugs->count = kept + 1;
}

static int compare_bugs(const void *a, const void *b)
{
    const struct bug *first = a;
    const struct bug *second = b;
    if (first->first_found_unix != second->first_found_unix)
        return first->first_found_unix < second->first_found_unix ? -1 : 1;
    return strcmp(first->files.names[0], second->files.names[0]);
}

void bugs_sort_out(struct bugs *bugs)
{
    bugs->items = memory_alloc(bugs->specimen_count, sizeof *bugs->items);
    for (size_t i = 0; i < bugs->specimen_count; i++)
        place(bugs, &bugs->specimens[i]);
    for (size_t i = 0; i < bugs->count; i++) {
        name_list_sort(&bugs->items[i].files);
        name_list_sort(&bugs->items[i].cycle);
    }
    qsort(bugs->items, bugs->count, sizeof *bugs->items, compare_bugs);
}

bool bugs_is_of(const struct bugs *bugs, const struct bug *bug, const struct crash *crash)
{
    struct bug other = identify(bugs, crash);
    bool is_same = are_one(bug, &other);
    bug_free(&other);
    return is_same;
}

const struct frame *bug_place(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    for (size_t i = 1; i < crash->frame_count; i++)
        if (name_list_has(&bug->cycle, crash->frames[i].key))
            return &crash->frames[i];
    return crash->frame_count > 0 ? &crash->frames[0] : NULL;
}

void bugs_free(struct bugs *bugs)
{
    for (size_t i = 0; i < bugs->count; i++)
        bug_free(&bugs->items[i]);
    for (size_t i = 0; i < bugs->specimen_count; i++) {
        free(bugs->specimens[i].path);
        crash_free(&bugs->specimens[i].crash);
    }
    free(bugs->items);
    free(bugs->specimens);
    name_list_free(&bugs->recursive);
}
