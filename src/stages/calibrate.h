/* Runs an entry a few times, to learn its true cost and which of its edges vary by themselves. */
#ifndef MOBFUZZ_STAGES_CALIBRATE_H
#define MOBFUZZ_STAGES_CALIBRATE_H

#include <stdint.h>

#include "stages/runner.h"

/* Returns the real time of its fastest run. If none ended as it should, returns 0 and disables the
 * entry. */
uint64_t calibrate(struct runner *runner, struct entry *entry, unsigned runs);

/* Calibrates the entry on its first visit. Most finds never get one, and so cost nothing. */
void stage_calibrate(struct runner *runner, struct entry *entry);

#endif
