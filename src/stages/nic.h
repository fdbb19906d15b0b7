/* Connects mobfuzz_nic.h to the campaign. Its parents come from the queue, its children are judged
 * like any other run (the paper's shared pool), and its Pareto front joins the queue. */
#ifndef MOBFUZZ_STAGES_NIC_H
#define MOBFUZZ_STAGES_NIC_H

#include <stdbool.h>

#include "campaign/runner.h"
#include "mobfuzz_nic.h"

/* False under --no-nic, -n and AFL_CUSTOM_MUTATOR_ONLY. */
bool nic_is_enabled(const struct settings *settings);

/* Breeds towards the chosen objectives, for at most a small share of what is left of the round. */
void stage_nic(struct runner *runner, struct nic_learning *learning, combination chosen);

#endif
