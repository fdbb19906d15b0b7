/* Composes the real compiler's command line. Our compile flags come before the user's, so that
 * theirs win; our link inputs come after, and the runtime last of all. */
#ifndef MOBFUZZ_DRIVER_COMMAND_H
#define MOBFUZZ_DRIVER_COMMAND_H

#include "llvm_mode/driver/arguments.h"
#include "llvm_mode/driver/request.h"
#include "llvm_mode/driver/settings.h"
#include "llvm_mode/driver/toolchain.h"

/* Appends the arguments that follow the compiler's name. */
void command_compose(struct arguments *command, const struct request *request,
                     const struct compiler_settings *settings, const struct toolchain *toolchain);

/* Gives clang its lists back, for any -fsanitize-coverage of the user's own. */
void command_add_coverage_lists(struct arguments *command,
                                const struct compiler_settings *settings);

#endif
