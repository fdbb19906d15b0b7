/* The bugs of an earlier triage, by which this one's are new or not. Their inputs are run along
 * with the campaign's files, so a bug is known even if its line has been edited, and is not taken
 * for fixed just because this campaign has missed it. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_KNOWN_H
#define MOBFUZZ_TOOLS_TRIAGE_KNOWN_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "executor/kinds.h"
#include "tools/triage/bugs.h"

struct known_bug {
    char *name;  /* its id; or the name of a bare input, which stands for whatever it gives */
    char *input; /* absolute */
    bool is_bare;
    char *title; /* of its ticket; these three are of no bare input */
    char kind[sizeof((struct crash){ 0 }).kind]; /* "" if its report has none */
    const struct detector *detector;             /* that it took; NULL if any build shows it */

    /* Set by known_match. */
    bool is_fixed;
    const struct bug *successor; /* of a fixed one: another bug that its input now gives */
};

/* All zero is none. */
struct known {
    bool was_given;
    struct known_bug *items;
    size_t count;
    size_t capacity;
    size_t fixed_count;
    unsigned detectors; /* a bit for each that a build has had */
};

/* Free it in any case. */
bool known_read(struct known *known, const char *folder, struct error *err);
void known_free(struct known *known);

/* For each build that the known inputs are run through. */
void known_note_build(struct known *known, const struct executor_status *build);

/* Marks the bugs that are known, and gives them their old ids. One that took a sanitizer which no
 * build has had is not called fixed, and gets a warning. */
void known_match(struct known *known, struct bugs *bugs);

#endif
