/* Sorts crashes into bugs, by the rules of signature.h. Nothing here runs a program. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_BUGS_H
#define MOBFUZZ_TOOLS_TRIAGE_BUGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/folder.h"
#include "tools/triage/crash.h"

/* A file that has crashed again. */
struct specimen {
    char *path;
    size_t size;
    uint64_t found_unix;
    size_t build; /* the one that it crashed */
    struct crash crash;
};

struct bug {
    const struct specimen
        *example; /* the smallest file, of the earliest build that showed the bug */
    struct name_list files;
    uint64_t first_found_unix;

    /* One of these tells it from other bugs. */
    char *signature;
    struct name_list cycle; /* of frames' keys */

    /* Set by minimise.h. */
    char *input_path;
    size_t input_size;
    bool has_margin; /* it is an overflow of a larger stack too */
    char *command;
};

/* All zero, but for depth, is empty. */
struct bugs {
    unsigned depth;
    struct specimen *specimens;
    size_t specimen_count;
    size_t specimen_capacity;
    struct name_list recursive;

    struct bug *items; /* in the order in which they were first found */
    size_t count;
};

/* Takes over the specimen's path and crash. */
void bugs_add(struct bugs *bugs, struct specimen specimen);

/* Once, after the last specimen. */
void bugs_sort_out(struct bugs *bugs);

bool bugs_is_of(const struct bugs *bugs, const struct bug *bug, const struct crash *crash);

/* The frame to show as the bug's place: for an overflow, the innermost of its cycle. May be NULL.
 */
const struct frame *bug_place(const struct bug *bug);

void bugs_free(struct bugs *bugs);

#endif
