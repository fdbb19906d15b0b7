/* Saves what a campaign knows beyond its entries and findings, which are saved as they are found,
 * and brings it back on a resume. */
#ifndef MOBFUZZ_CAMPAIGN_CHECKPOINT_H
#define MOBFUZZ_CAMPAIGN_CHECKPOINT_H

#include "campaign/campaign.h"

/* Call it before the seeds are run. Which entries were fuzzed carries over into another folder too.
 * The counters, the records, the bandit and NIC's learning do so only in place. */
void checkpoint_restore(struct campaign *campaign);

/* Writes the state file, fuzz_bitmap, the learned tokens, the markers, the front and the yields.
 * Does nothing unless the seeds have run, so that an interrupted resume forgets nothing. */
void checkpoint_save(struct campaign *campaign);

/* The state file alone, which is quick. */
void checkpoint_save_state(struct campaign *campaign);

#endif
