/* The line for the shell that repeats a bug. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_COMMAND_H
#define MOBFUZZ_TOOLS_TRIAGE_COMMAND_H

#include <stddef.h>

#include "tools/triage/crash.h"
#include "tools/triage/setup.h"

/* Runs that one of the setup's builds on the file, so that it crashes in this way. To be freed. */
char *command_for(const struct setup *setup, size_t build, const char *file,
                  const struct crash *crash);

#endif
