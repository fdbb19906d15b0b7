/* Starts the target, and learns from it what the campaign must know before the seeds are run. */
#ifndef MOBFUZZ_STAGES_TARGET_SETUP_H
#define MOBFUZZ_STAGES_TARGET_SETUP_H

#include "base/error.h"
#include "mobfuzz_mpmab.h"
#include "settings/settings.h"
#include "stages/mutators.h"
#include "stages/store.h"
#include "target/executor.h"

/* What is run when no seed is usable. */
#define MADE_UP_SEED "seed 0\n"

/* Also checks that the target can read its input from memory, and gives the mutators the tokens
 * that the binary and an earlier campaign offer. NULL on failure. */
struct executor *target_start(const struct settings *settings, struct store *store,
                              struct mutators *mutators, struct error *err);

/* The bandit's settings, with those of the wanted objectives that the target has. Says so if it
 * lacks some. */
struct mpmab_config target_bandit_config(const struct settings *settings,
                                         const struct executor *executor);

/* The limit for a seed's run. */
uint32_t target_seed_timeout_ms(const struct settings *settings);

#endif
