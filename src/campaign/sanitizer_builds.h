/* The builds that -w names, which see errors that do not crash the fast build. Their runs count
 * towards neither -E nor the campaign's speed. */
#ifndef MOBFUZZ_CAMPAIGN_SANITIZER_BUILDS_H
#define MOBFUZZ_CAMPAIGN_SANITIZER_BUILDS_H

#include "campaign/runner.h"

/* Once the seeds have run. A failure is left in the campaign. Close them in any case. */
void sanitizer_builds_open(struct campaign *campaign);
void sanitizer_builds_close(struct campaign *campaign);

/* False if there are none, or after a failure or a stop signal. */
bool sanitizer_builds_can_run(const struct runner *runner);

/* Runs the batch through each, saves its crashes and clears it. Sources has the id of the entry
 * that each input is, or came from. */
void sanitizer_builds_run(struct runner *runner, struct batch *batch, const uint32_t *sources);

#endif
