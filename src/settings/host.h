/* Fits the fuzzer to the machine. Nothing here changes a host setting, needs root or is fatal. */
#ifndef MOBFUZZ_SETTINGS_HOST_H
#define MOBFUZZ_SETTINGS_HOST_H

#include "settings/settings.h"

#define HOST_NO_CORE (-1)

/* Warns of host settings that hamper fuzzing, and pins this process, and so the targets that it
 * starts later, to a free core. Returns the core, or HOST_NO_CORE. */
int host_prepare(const struct host_settings *settings);

/* Whether the kernel grants what target/process.c asks for each program that it starts. */
struct host_rights {
    bool can_limit_cores; /* to 1 byte */
    bool can_fix_addresses;
};

/* Tries each on this process, and undoes it. */
struct host_rights host_try_rights(void);

/* The warnings alone. root is the folder that holds proc and sys. */
void host_check(const struct host_settings *settings, struct host_rights rights, const char *root);

#endif
