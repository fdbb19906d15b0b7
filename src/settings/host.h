/* Fits the fuzzer to the machine. Nothing here changes a host setting, needs root or is fatal. */
#ifndef MOBFUZZ_SETTINGS_HOST_H
#define MOBFUZZ_SETTINGS_HOST_H

#include "settings/settings.h"

#define HOST_NO_CORE (-1)

/* Warns of host settings that slow fuzzing down, and pins this process, and so the targets that it
 * starts later, to a free core. Returns the core, or HOST_NO_CORE. */
int host_prepare(const struct host_settings *settings);

/* The warnings alone. root is the folder that holds proc and sys. */
void host_check(const struct host_settings *settings, const char *root);

#endif
