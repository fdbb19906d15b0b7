/* Where a campaign is stuck: the ways out of branches that its inputs reach and never take. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_BLOCKERS_H
#define MOBFUZZ_TOOLS_BLOCKERS_BLOCKERS_H

#include "tools/blockers/state.h"
#include "tools/triage/setup.h"

/* Runs the campaign's inputs, and explains up to that many blockers. A timeout of 0 is the
 * campaign's own. Free the blockers in any case. */
bool blockers_find(struct blockers *blockers, const struct setup *setup, uint32_t timeout_ms,
                   size_t wanted, struct error *err);
void blockers_free(struct blockers *blockers);

#endif
