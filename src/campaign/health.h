/* Warns, once each, of a campaign that goes on but cannot find much. */
#ifndef MOBFUZZ_CAMPAIGN_HEALTH_H
#define MOBFUZZ_CAMPAIGN_HEALTH_H

#include <stdbool.h>
#include <stdint.h>

#include "campaign/campaign.h"

struct health {
    uint64_t first_run; /* the totals include those of the campaign that was resumed */
    bool has_checked_coverage;
    bool has_checked_objectives;
    bool has_told_of_timeouts;

    /* The totals when the present stretch of time began. */
    uint64_t stretch_started_ms;
    uint64_t stretch_runs;
    uint64_t stretch_timeouts;
};

/* Once the seeds have run. */
struct health health_start(const struct campaign *campaign);

/* Call it often, and once more when the campaign has finished. */
void health_check(struct health *health, const struct campaign *campaign);

#endif
