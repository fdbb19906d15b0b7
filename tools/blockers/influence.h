/* Decides whether the input has any say at a blocker, and what the user can do about it. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_INFLUENCE_H
#define MOBFUZZ_TOOLS_BLOCKERS_INFLUENCE_H

#include "tools/blockers/state.h"

/* Sets its influence, reason and advice, and those of the blockers that it depends on. */
bool influence_examine(struct blockers *blockers, struct blocker *blocker, struct error *err);

#endif
