/* Ranks blockers by the unreached lines behind them, across calls. Each line counts for the first
 * blocker that leads to it, or ten calls of one large function would fill the list. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_RANKING_H
#define MOBFUZZ_TOOLS_BLOCKERS_RANKING_H

#include "tools/blockers/state.h"

/* Leaves out those with no line behind them, and those that no queue entry reaches. Fails only for
 * a stop signal. */
bool rank_blockers(struct blockers *blockers, size_t wanted, struct error *err);

#endif
