/* Walks through an entry, making each edit of edits.h at each position that matters.
 *
 * By default this is a short form, for a favoured entry's first visit, within a small share of the
 * time. With -D every entry gets every step. Such a walk may outlast many visits: it pauses when
 * its time is up, and goes on during the next visit, whichever entry that is to. */
#ifndef MOBFUZZ_STAGES_DETERMINISTIC_H
#define MOBFUZZ_STAGES_DETERMINISTIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "campaign/runner.h"

/* Neighbouring bytes whose lowest bits, when flipped, all change the trace in the same way. The
 * program probably compares them as a whole. */
struct token_guess {
    size_t start;
    size_t size;
    uint64_t trace_hash;
};

/* All zero is no walk. */
struct walk {
    struct entry *entry;
    bool is_full;
    struct input input; /* a copy, since the entry may be trimmed during a pause */
    uint64_t trace_hash;
    double cmp_bytes;

    size_t step;
    size_t next;   /* within the step: position times variants, plus variant */
    bool *matters; /* by position: flipping the byte changes what the program does */
    struct token_guess token;
};

void stage_deterministic(struct runner *runner, struct walk *walk, struct entry *entry);
void walk_free(struct walk *walk);

#endif
