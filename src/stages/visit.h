/* A visit is one queue entry's turn to go through the stages. */
#ifndef MOBFUZZ_STAGES_VISIT_H
#define MOBFUZZ_STAGES_VISIT_H

#include "campaign/runner.h"

/* Chooses the entry by AFL's rule. NULL if it is too deep for now, if a custom mutator declines it,
 * or if the campaign is finished. */
struct entry *visit_begin(struct runner *runner);

/* The number of mutants that MPMAB grants the entry (equations 5 to 8), or fewer while many
 * favourites wait for their first visit. */
unsigned visit_energy(struct runner *runner, const struct entry *entry);

void visit_end(struct runner *runner, struct entry *entry);

#endif
