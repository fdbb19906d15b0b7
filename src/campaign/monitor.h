/* Watches a campaign for the user: turns its state into snapshots for report.h, and makes a
 * checkpoint now and then. It does so from the runner's heartbeat, so even within a long stage.
 * Nothing here changes what the campaign does. */
#ifndef MOBFUZZ_CAMPAIGN_MONITOR_H
#define MOBFUZZ_CAMPAIGN_MONITOR_H

#include <stdbool.h>
#include <stdint.h>

#include "campaign/health.h"
#include "campaign/runner.h"
#include "report/report.h"

struct monitor {
    struct campaign *campaign;
    struct report *report;
    uint64_t checkpoint_due_ms;
    uint32_t current_id;
    struct health health;
};

/* Once the seeds have run. A failure is left in the campaign. */
void monitor_start(struct monitor *monitor, struct runner *runner, struct report *report);

void monitor_round(struct monitor *monitor, const struct mpmab_round *round);

/* Makes the last checkpoint, stops the executors, and writes the last statistics. */
void monitor_finish(struct monitor *monitor);

#endif
