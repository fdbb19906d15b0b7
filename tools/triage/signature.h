/* Decides which crashes are one bug, and what it is called. Nothing here runs a program.
 *
 * Two crashes are one if their kinds are of one family and blame.h has blamed the same line or
 * short loop. At a greater depth its callers must agree too, up to one that recurses, as the way to
 * a bug through a recursion varies without end. Two stack overflows are one if their cycles share a
 * function. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SIGNATURE_H
#define MOBFUZZ_TOOLS_TRIAGE_SIGNATURE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/folder.h"
#include "base/hash_set.h"
#include "tools/triage/crash.h"

#define ID_MAX_BYTES   64
#define NAME_MAX_BYTES 96

struct signature {
    uint64_t hash; /* equal for crashes of one bug, in one build */

    /* The blamed function and eight hexadecimal digits, such as "parse_item-3fa9c2d1". It is fit
     * for a file's name, and no address, line number or folder goes into it. */
    char id[ID_MAX_BYTES];
};

/* Crashes that share any are one bug. All zero is none. */
struct signatures {
    struct signature *items;
    size_t count;
    size_t capacity;
};

/* All zero to begin with. */
struct grouping {
    unsigned depth; /* 0 unless the user has chosen one */
    struct hash_set recursive;
};

/* Notes the functions that the crash shows to be recursive. */
void grouping_learn(struct grouping *grouping, const struct crash *crash);

/* Adds those that the list lacks: one for each function of an overflow's cycle, or else one. */
void signatures_add(struct signatures *signatures, const struct grouping *grouping,
                    const struct crash *crash);
bool signatures_meet(const struct signatures *a, const struct signatures *b);

/* Adds the keys of the functions of a stack overflow's cycle, unless the list has them. */
void signature_add_cycle(const struct crash *crash, struct name_list *keys);

/* Such as "heap-buffer-overflow-5026622a". Scripts hold these names, so they must stay as they are
 * from one release to the next, whatever becomes of the grouping. The cycle is sorted. */
void signature_name(char name[NAME_MAX_BYTES], const struct grouping *grouping,
                    const struct crash *crash, const struct name_list *cycle);

/* True if two ids name the same function. */
bool ids_share_function(const char *a, const char *b);

#endif
