/* Runs an entry a few times, to learn its true cost and which of its edges vary by themselves. */
#ifndef MOBFUZZ_CAMPAIGN_CALIBRATION_H
#define MOBFUZZ_CAMPAIGN_CALIBRATION_H

#include <stdint.h>

#include "campaign/runner.h"

/* Returns the real time of its fastest run. If none ended as it should, returns 0 and disables the
 * entry. */
uint64_t calibrate(struct runner *runner, struct entry *entry, unsigned runs);

/* The real time of one run in a process that has run nothing: a fork if fresh, else a new worker.
 * It counts as no run. 0 if every run is of that kind anyway. */
uint64_t calibrate_cold(struct runner *runner, struct entry *entry, bool fresh);

#endif
