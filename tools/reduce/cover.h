/* Chooses few inputs that between them reach every tuple that any input reached. A tuple is an
 * edge with one hit-count bucket. Nothing here reads a file or runs the target.
 *
 * Tuples are taken rarest first, and each one still missing brings in the first input offered that
 * has it. Inputs that later choices made needless are then dropped again. Only an input that was
 * the first with some tuple can be chosen, so memory follows the map and not the corpus. */
#ifndef MOBFUZZ_TOOLS_REDUCE_COVER_H
#define MOBFUZZ_TOOLS_REDUCE_COVER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/run.h"

/* All zero is empty. */
struct cover {
    struct cover_tuple *tuples; /* by edge and bucket */
    size_t tuple_capacity;
    size_t tuple_count; /* that some input reached */

    struct cover_candidate *candidates;
    size_t candidate_capacity;
    size_t candidate_count;
};

/* Offer each input once, the most wanted first. Copies the trace if it is needed. */
void cover_offer(struct cover *cover, size_t input, struct trace edges);

/* Sets keep[input] for the chosen inputs, and leaves the rest as it is. Call it once. */
void cover_choose(struct cover *cover, bool *keep);

void cover_free(struct cover *cover);

#endif
