/* Cleans up after a command that is killed. The reaper is a process that only waits for ours to
 * end. Then it ends the target's processes and removes the scratch files. */
#ifndef MOBFUZZ_EXECUTOR_REAPER_H
#define MOBFUZZ_EXECUTOR_REAPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "executor/input_place.h"

/* All zero is no reaper. */
struct reaper {
    struct leftovers *leftovers;
    pid_t id;
    int lifeline; /* the reaper acts when this is closed */
};

bool reaper_start(struct reaper *reaper, struct error *err);

/* Ends the reaper without its cleaning up. Also after a failed start. */
void reaper_dismiss(struct reaper *reaper);

#endif
