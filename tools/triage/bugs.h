/* Sorts crashes into bugs, by the rules of signature.h. Nothing here runs a program. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_BUGS_H
#define MOBFUZZ_TOOLS_TRIAGE_BUGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/folder.h"
#include "tools/triage/identity.h"
#include "tools/triage/signature.h"

/* A file that has failed again. */
struct specimen {
    char *path;
    size_t size;
    uint64_t found_unix;
    size_t build;      /* the one that it failed in */
    bool is_cut_short; /* a hang that was not given the whole time to end */
    bool is_of_hangs;  /* it is in hangs/, whatever it does now */
    struct crash crash;
};

struct bug {
    char id[ID_MAX_BYTES];     /* no other bug of the list has it */
    char name[NAME_MAX_BYTES]; /* of its file in bugs/; unique too */
    bool is_of_hangs;          /* it hangs, or only files in hangs/ show it */
    struct signatures signatures;
    struct name_list cycle; /* of frames' keys */
    struct name_list files;
    uint64_t first_found_unix;

    /* The smallest file, of the earliest build that showed the bug. minimise.h gives it the crash
     * of the minimised input. */
    struct specimen *example;

    bool is_known; /* set by known.h */

    /* Set by minimise.h. */
    char *folder;
    char *ticket_input_path;
    char *input_path; /* in bugs/; a hang has only the ticket's */
    size_t input_size;
    size_t build;
    bool has_margin; /* it is an overflow of a larger stack too */
    char *command;

    struct identity program; /* set by ticket.h; the strings are not the bug's own */
};

/* All zero, but for the depth, is empty. */
struct bugs {
    struct grouping grouping;
    struct specimen *specimens;
    size_t specimen_count;
    size_t specimen_capacity;

    struct bug *items; /* in the order in which they were first found */
    size_t count;
};

/* Takes over the specimen's path and crash. */
void bugs_add(struct bugs *bugs, struct specimen specimen);

/* Once, after the last specimen. */
void bugs_sort_out(struct bugs *bugs);

/* Numbers the later of bugs that have the same id or name, as namesakes in two folders may. */
void bugs_part_ids(struct bugs *bugs);

bool bugs_is_of(const struct bugs *bugs, const struct bug *bug, const struct crash *crash);

/* The frame to show as the bug's place: for an overflow, the innermost of its cycle. May be NULL.
 */
const struct frame *bug_place(const struct bug *bug);

/* The caller that is blamed, if the place is in a small helper. Otherwise NULL. */
const struct frame *bug_caller(const struct bug *bug);

bool bug_is_hang(const struct bug *bug);

void bugs_free(struct bugs *bugs);

#endif
