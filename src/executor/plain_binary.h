/* -Q: a program that none of our compilers built. It runs under our translator, which gives it the
 * runtime and so every back end; or under the user's own afl-qemu-trace. */
#ifndef MOBFUZZ_EXECUTOR_PLAIN_BINARY_H
#define MOBFUZZ_EXECUTOR_PLAIN_BINARY_H

#include "executor/program.h"

/* Sets the program's qemu_path or its translator_path, or says why neither can run it. */
bool plain_binary_choose(struct program *program, const struct target_config *config,
                         struct error *err);

#endif
