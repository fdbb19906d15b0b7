/* Changes each part of a blocker's example in turn, to see which of them its operands follow. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_EXPERIMENT_H
#define MOBFUZZ_TOOLS_BLOCKERS_EXPERIMENT_H

#include "tools/blockers/state.h"

/* Adds to the blocker's values, and sets its deciding bytes. There are none if the operands differ
 * between two runs of the example itself, which *is_steady then says. */
bool experiment_on(struct blockers *blockers, struct blocker *blocker, bool *is_steady,
                   struct error *err);

#endif
