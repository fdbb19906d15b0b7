/* Reads afl-fuzz's command line and environment, and checks that they agree. */
#ifndef MOBFUZZ_SETTINGS_COMMAND_LINE_H
#define MOBFUZZ_SETTINGS_COMMAND_LINE_H

#include "settings/settings.h"

/* Also logs the version line first, a notice for each setting that does nothing here, and a warning
 * for each unknown variable. There is nothing to free. */
enum options_result settings_parse(struct settings *settings, int argc, char *const *argv,
                                   struct error *err);

/* What -S implies. */
void settings_make_secondary(struct settings *settings);

#endif
