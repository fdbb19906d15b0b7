/* What a run sets for its whole process: the umask, the working folder and the resource limits. */
#ifndef MOBFUZZ_RUNTIME_RESET_SETTINGS_H
#define MOBFUZZ_RUNTIME_RESET_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "llvm_mode/runtime/descriptors.h"
#include "llvm_mode/runtime/reset_call.h"

struct settings {
    bool has_set_umask;
    long first_umask;

    bool has_left_folder;
    int first_folder; /* a private descriptor; 0 until some run leaves the folder */

    /* A hard limit could not be raised again, so the kernel is told only of soft ones. */
    uint32_t has_limit; /* a bit for each of limits that this run has set */
    struct rlimit limits[RLIM_NLIMITS];
    struct rlimit workers_limits[RLIM_NLIMITS];
};

/* For umask, chdir, fchdir, getrlimit, setrlimit and prlimit64. The run will be killed within
 * left_ns. False if the call cannot be undone. */
bool settings_serve(struct settings *settings, const struct descriptors *descriptors,
                    struct call *call, uint64_t left_ns);

bool settings_undo(struct settings *settings);

/* Gives the kernel the run's limits. */
void settings_release(const struct settings *settings);

#endif
