/* Output format 1 saved images of the fuzzer's structures, where later ones save named counters. */
#ifndef MOBFUZZ_CAMPAIGN_FORMAT1_H
#define MOBFUZZ_CAMPAIGN_FORMAT1_H

#include "corpus/counters.h"
#include "corpus/state.h"

/* Saves into the counters whatever such sections the state has. */
void format1_convert(const struct state *state, struct counters *counters);

#endif
