/* -Q: a program that none of our compilers built. It runs under our translator, which gives it the
 * runtime and so every back end; or under the user's own afl-qemu-trace. */
#ifndef MOBFUZZ_EXECUTOR_PLAIN_BINARY_H
#define MOBFUZZ_EXECUTOR_PLAIN_BINARY_H

#include "executor/program.h"

/* Sets the paths of what the program is to run under, or says why nothing can run it. */
bool plain_binary_prepare(struct program *program, const struct target_config *config,
                          struct error *err);

#endif
