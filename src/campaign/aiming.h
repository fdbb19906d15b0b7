/* A campaign's side of --aim. */
#ifndef MOBFUZZ_CAMPAIGN_AIMING_H
#define MOBFUZZ_CAMPAIGN_AIMING_H

#include "corpus/output.h"
#include "graph/aims.h"
#include "settings/settings.h"

struct executor;

/* Finds the aims in a target that has run an input. Without --aim there are none. Free them in any
 * case. */
bool aiming_find(struct aims *aims, const struct settings *settings,
                 const struct executor *executor, struct error *err);

/* Adds the objective to those that are chosen, if there is an aim. */
bool aiming_choose_objective(const struct aims *aims, const struct settings *settings,
                             combination *chosen, struct error *err);

/* Writes which have been reached, or removes an earlier run's list. */
bool aiming_save(const struct aims *aims, const struct output *output, struct error *err);

#endif
