/* Opens the parts of a campaign, and closes them again. */
#ifndef MOBFUZZ_CAMPAIGN_START_UP_H
#define MOBFUZZ_CAMPAIGN_START_UP_H

#include "campaign/runner.h"

/* Takes the output folder, adds its name to the list, and starts the target. NULL on failure. The
 * settings and err must outlive the campaign. */
struct campaign *campaign_open(const struct settings *settings, struct name_list *folders,
                               struct error *err);

/* Resumes what there is to resume, runs the seeds and begins the first round. A failure is left in
 * the campaign. */
void campaign_begin(struct runner *runner);

void campaign_close(struct campaign *campaign);

#endif
