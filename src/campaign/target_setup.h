/* Starts the target, and learns from it what the campaign must know before the seeds are run. */
#ifndef MOBFUZZ_CAMPAIGN_TARGET_SETUP_H
#define MOBFUZZ_CAMPAIGN_TARGET_SETUP_H

#include "base/error.h"
#include "campaign/mutators.h"
#include "campaign/store.h"
#include "executor/executor.h"
#include "mobfuzz_mpmab.h"
#include "settings/settings.h"

/* What is run when no seed is usable. */
#define MADE_UP_SEED "seed 0\n"

/* Also checks that the target can read its input from memory, and gives the mutators the tokens
 * that the binary and an earlier campaign offer. NULL on failure. */
struct executor *target_start(const struct settings *settings, struct store *store,
                              struct mutators *mutators, struct error *err);

/* The same for one of the builds that -w names, but without the tokens. */
struct executor *target_start_build(const struct target_config *config,
                                    const struct settings *settings, struct queue *queue,
                                    const struct mutators *mutators, struct error *err);

/* Starts the program and stops it again, to find what would keep a campaign from starting. It does
 * so only where a failure later would cost an earlier run's files, or where the objectives' names
 * have to be checked. */
bool target_try(const struct settings *settings, struct error *err);

/* Completes the bandit's settings with those of the wanted objectives that the target has. Says so
 * if it lacks some. */
bool target_choose_objectives(const struct settings *settings, struct executor *executor,
                              struct mpmab_config *config, struct error *err);

/* The limit for a seed's run. */
uint32_t target_seed_timeout_ms(const struct settings *settings);

#endif
