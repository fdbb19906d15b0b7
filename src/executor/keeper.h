/* Cleans up after a command that is killed. The keeper is a process that only waits for ours to
 * end. Then it ends the target's processes and removes the scratch files. */
#ifndef MOBFUZZ_EXECUTOR_KEEPER_H
#define MOBFUZZ_EXECUTOR_KEEPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "executor/input_place.h"

/* All zero is no keeper. */
struct keeper {
    struct leftovers *leftovers;
    pid_t id;
    int lifeline; /* the keeper acts when this is closed */
};

bool keeper_start(struct keeper *keeper, struct error *err);

/* Ends the keeper without its cleaning up. Also after a failed start. */
void keeper_dismiss(struct keeper *keeper);

#endif
