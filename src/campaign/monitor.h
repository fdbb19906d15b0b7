/* Watches a campaign for the user: turns its state into snapshots for report.h, and makes a
 * checkpoint now and then. It does so from the runner's heartbeat, so even within a long stage.
 * Nothing here changes what the campaign does. */
#ifndef MOBFUZZ_CAMPAIGN_MONITOR_H
#define MOBFUZZ_CAMPAIGN_MONITOR_H

#include <stdbool.h>
#include <stdint.h>

#include "campaign/health.h"
#include "campaign/runner.h"
#include "mobfuzz_nic.h"
#include "report/report.h"

struct monitor {
    struct runner *runner;
    struct report *report;
    const struct nic_learning *learning;
    uint64_t checkpoint_due_ms;
    uint32_t current_id;
    struct health health;
};

/* Once the seeds have run. Core is what host_prepare returned. A failure is left in the runner. */
void monitor_start(struct monitor *monitor, struct runner *runner, struct report *report,
                   const struct nic_learning *learning, int core);

void monitor_round(struct monitor *monitor, const struct mpmab_round *round, bool starts_nic);

/* Makes the last checkpoint, stops the executor, and writes the last statistics. */
void monitor_finish(struct monitor *monitor);

#endif
