/* Looks for a short sequence of inputs that repeats a crash which did not repeat in a fresh
 * process. In a persistent harness the usual cause is something that an earlier input left behind.
 */
#ifndef MOBFUZZ_CAMPAIGN_REPRODUCER_H
#define MOBFUZZ_CAMPAIGN_REPRODUCER_H

#include "campaign/campaign.h"

/* The crash is a run of the batch, and has been saved as unconfirmed with this id. The sequence is
 * saved beside it. An error goes to campaign->err. */
bool reproducer_find(struct campaign *campaign, const struct batch *batch, const struct run *crash,
                     uint32_t id);

#endif
