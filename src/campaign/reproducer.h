/* Saves what is needed to study a crash that did not repeat in a fresh process. In a persistent
 * harness the usual cause is something that an earlier input left behind, so this looks for a short
 * sequence of inputs that repeats it. */
#ifndef MOBFUZZ_CAMPAIGN_REPRODUCER_H
#define MOBFUZZ_CAMPAIGN_REPRODUCER_H

#include <stdbool.h>
#include <stdint.h>

#include "campaign/runner.h"

/* The crash is a run of the runner's batch, and has been saved as unconfirmed with this id. An
 * error goes to runner->err. */
bool study_crash(struct runner *runner, const struct run *crash, uint32_t id);

#endif
