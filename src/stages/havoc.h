/* Random mutation of an entry, which is where a campaign spends most of its runs. */
#ifndef MOBFUZZ_STAGES_HAVOC_H
#define MOBFUZZ_STAGES_HAVOC_H

#include "campaign/runner.h"

/* Runs `energy` mutants from each custom mutator, and as many of our own, of which some are
 * splices. An entry that is much slower than most gets fewer. */
void stage_havoc(struct runner *runner, struct entry *entry, unsigned energy);

#endif
