/* The first run of the seeds. It gives each its trace, leaves out those that crash or hang, and
 * sets the timeout. If none is usable it makes one up. */
#ifndef MOBFUZZ_CAMPAIGN_DRY_RUN_H
#define MOBFUZZ_CAMPAIGN_DRY_RUN_H

#include "campaign/runner.h"

/* Afterwards the queue has a usable entry and seeds_have_run is set, or else the campaign is
 * finished. */
void dry_run(struct runner *runner);

#endif
