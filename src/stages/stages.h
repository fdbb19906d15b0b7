/* The table of stages, in the order in which a visit goes through them. */
#ifndef MOBFUZZ_STAGES_STAGES_H
#define MOBFUZZ_STAGES_STAGES_H

#include "campaign/runner.h"

/* Before the campaign begins, so that their totals are restored. */
struct stages *stages_create(struct runner *runner);

/* Once it has begun. */
void stages_open(struct stages *stages);

/* Runs each stage of this trigger that wants the entry, if the search allows it. Returns what those
 * have spent whose length is the visit's energy. */
struct budget stages_run(struct stages *stages, enum trigger trigger, struct entry *entry);

/* Lets them finish their work. */
void stages_destroy(struct stages *stages);

#endif
