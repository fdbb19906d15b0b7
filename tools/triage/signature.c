#include "tools/triage/signature.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "tools/triage/blame.h"

#define ID_FUNCTION_MAX_BYTES 40u

/* The functions that go into a name, unless the user has chosen a depth. */
#define NAME_DEPTH 3u

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

/* Lists a frame of each function that is there twice. Returns how many there are. */
static size_t find_repeated(const struct stack *stack, size_t first, bool of_system,
                            const struct frame **repeated)
{
    struct hash_set once = { 0 };
    struct hash_set twice = { 0 };
    for (size_t i = first; i < stack->count; i++) {
        uint64_t hash = hash_text(stack->frames[i].key);
        if (hash_set_has(&once, hash) && !hash_set_has(&twice, hash) &&
            blame_is_system(&stack->frames[i]) == of_system) {
            repeated[twice.count] = &stack->frames[i];
            hash_set_add(&twice, hash);
        }
        hash_set_add(&once, hash);
    }
    size_t count = twice.count;
    hash_set_free(&once);
    hash_set_free(&twice);
    return count;
}

/* A list of frames that ends in NULL, to be freed. The top of an overflow is whatever happened to
 * be running when the stack ran out. Its cycle may lie wholly in a library, as in std::regex. */
static const struct frame **recursion_of(const struct crash *crash)
{
    const struct frame **frames = memory_alloc(crash->stack.count + 1, sizeof(struct frame *));
    bool overflows = crash_is(crash, KIND_STACK_OVERFLOW);
    size_t first = overflows ? crash->stack.count / 4 : 0;
    if (find_repeated(&crash->stack, first, false, frames) == 0 && overflows)
        find_repeated(&crash->stack, first, true, frames);
    return frames;
}

void grouping_learn(struct grouping *grouping, const struct crash *crash)
{
    const struct frame **frames = recursion_of(crash);
    for (size_t i = 0; frames[i]; i++)
        hash_set_add(&grouping->recursive, hash_text(frames[i]->key));
    free(frames);
}

void signature_add_cycle(const struct crash *crash, struct name_list *keys)
{
    const struct frame **frames = recursion_of(crash);
    for (size_t i = 0; crash_is(crash, KIND_STACK_OVERFLOW) && frames[i]; i++)
        if (!name_list_has(keys, frames[i]->key))
            name_list_add(keys, frames[i]->key);
    free(frames);
}

/* The two forms of what tells a bug. */
struct draft {
    struct text_buffer exact;
    struct text_buffer lasting;
};

static struct draft draft_of_kind(const struct crash *crash)
{
    struct draft draft = { 0 };
    enum family family = crash_family(crash);
    bool is_placed = crash->stack.count > 0;
    const char *kind = family == FAMILY_BAD_ACCESS && is_placed ? "bad-access"
                       : family == FAMILY_HANG                  ? KIND_HANG
                                                                : crash->kind;
    text_append(&draft.exact, "%s", kind);
    text_append(&draft.lasting, "%s", kind);
    return draft;
}

static void add_frame(struct draft *draft, const struct frame *frame, bool with_line)
{
    char *function = function_short_name(frame->function);
    const char *file = frame->file ? frame->file : "";

    /* Each instance of a template has a name of its own. */
    text_append(&draft->exact, "\n%s\n%s:%u", function, file, with_line ? frame->line : 0);
    text_append(&draft->lasting, "\n%s\n%s:%" PRIx64, function, path_name(file),
                with_line ? frame->mark : 0);
    free(function);
}

static bool has_hash(const struct signatures *signatures, uint64_t hash)
{
    for (size_t i = 0; i < signatures->count; i++)
        if (signatures->items[i].hash == hash)
            return true;
    return false;
}

/* Frees the draft. */
static void finish(struct signatures *signatures, struct draft draft, const char *function)
{
    char *name = function_short_name(function);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    struct signature signature = { .hash = hash_text(draft.exact.text) };
    snprintf(signature.id, sizeof signature.id, "%s-%08" PRIx32,
             name + (MAX(strlen(name), ID_FUNCTION_MAX_BYTES) - ID_FUNCTION_MAX_BYTES),
             (uint32_t)hash_text(draft.lasting.text));
    free(name);
    free(draft.exact.text);
    free(draft.lasting.text);

    if (has_hash(signatures, signature.hash))
        return;
    signatures->items = memory_grow(signatures->items, &signatures->capacity, signatures->count + 1,
                                    sizeof signature);
    signatures->items[signatures->count++] = signature;
}

static bool recurs(const struct grouping *grouping, const struct frame *frame)
{
    return hash_set_has(&grouping->recursive, hash_text(frame->key));
}

static void add_by_place(struct signatures *signatures, const struct grouping *grouping,
                         const struct crash *crash)
{
    struct draft draft = draft_of_kind(crash);
    if (crash->stack.count == 0) {
        finish(signatures, draft, crash_family(crash) == FAMILY_HANG ? KIND_HANG : crash->kind);
        return;
    }
    const struct frame *blamed = &crash->stack.frames[crash->blamed];
    const struct frame *end = crash->stack.frames + crash->stack.count;
    add_frame(&draft, blamed, !crash->walk);
    if (crash->walk) {
        text_append(&draft.exact, " %" PRIx64, crash->walk);
        text_append(&draft.lasting, " %" PRIx64, crash->walk);
    }

    /* One line may call several helpers, and one that gives up may check several things. */
    for (size_t i = 0; i < crash->blamed; i++)
        add_frame(&draft, &crash->stack.frames[i], crash_family(crash) == FAMILY_GIVING_UP);

    unsigned taken = recurs(grouping, blamed) ? grouping->depth : 1;
    for (const struct frame *frame = blamed + 1;
         frame < end && taken < grouping->depth && !recurs(grouping, frame); frame++) {
        if (!blame_is_system(frame)) {
            add_frame(&draft, frame, false);
            taken++;
        }
    }
    finish(signatures, draft, blamed->function);
}

void signatures_add(struct signatures *signatures, const struct grouping *grouping,
                    const struct crash *crash)
{
    const struct frame **cycle = crash_is(crash, KIND_STACK_OVERFLOW) ? recursion_of(crash) : NULL;
    if (!cycle || !cycle[0])
        add_by_place(signatures, grouping, crash);
    for (size_t i = 0; cycle && cycle[i]; i++) {
        struct draft draft = draft_of_kind(crash);
        add_frame(&draft, cycle[i], false);
        finish(signatures, draft, cycle[i]->function);
    }
    free(cycle);
}

bool signatures_meet(const struct signatures *a, const struct signatures *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (has_hash(b, a->items[i].hash))
            return true;
    return false;
}

static uint32_t hash_of_way(const struct grouping *grouping, const struct crash *crash)
{
    struct text_buffer way = { 0 };
    text_append(&way, "%s", crash->kind);
    bool gave_up = crash_is(crash, KIND_ABORT) || crash_is(crash, KIND_ASSERTION);
    unsigned depth = grouping->depth ? grouping->depth : NAME_DEPTH;
    for (size_t i = 0, taken = 0; i < crash->stack.count && taken < depth; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        if (i > 0 && blame_is_system(frame))
            continue;
        bool has_line = taken == 0 || (taken == 1 && gave_up);
        if (has_line || !recurs(grouping, frame))
            text_append(&way, "\n%s:%u", frame->key, has_line ? frame->line : 0);
        taken = recurs(grouping, frame) ? depth : taken + 1;
    }
    uint64_t hash = hash_text(way.text);
    free(way.text);
    return (uint32_t)hash;
}

void signature_name(char name[NAME_MAX_BYTES], const struct grouping *grouping,
                    const struct crash *crash, const struct name_list *cycle)
{
    snprintf(name, NAME_MAX_BYTES, "%s-%08" PRIx32, crash->kind,
             cycle->count > 0 ? (uint32_t)hash_text(cycle->names[0])
                              : hash_of_way(grouping, crash));
}

bool ids_share_function(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, "-") + 1) == 0;
}
