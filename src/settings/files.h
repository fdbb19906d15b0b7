/* Checks of the files that a command line names. They come before anything is written or cleared,
 * so that a typing error costs the user nothing. */
#ifndef MOBFUZZ_SETTINGS_FILES_H
#define MOBFUZZ_SETTINGS_FILES_H

#include <stdbool.h>

#include "base/error.h"
#include "executor/target_config.h"
#include "settings/settings.h"

/* For every command that runs a program: it is there, and -f does not name it. Also warns of
 * variables that do not fit the files: a missing library in AFL_PRELOAD, or a forced mode. */
bool files_check_target(const struct target_config *target, struct error *err);

/* For afl-fuzz: the same, the -B file can be read, and -f names no seed and no dictionary. */
bool files_check_campaign(const struct settings *settings, struct error *err);

#endif
