/* Settings that cannot be honoured. Those that would spoil a build are errors; for the rest the
 * build goes on, and the user is told. */
#ifndef MOBFUZZ_DRIVER_CHECKS_H
#define MOBFUZZ_DRIVER_CHECKS_H

#include <stdbool.h>

#include "base/error.h"
#include "llvm_mode/driver/request.h"
#include "llvm_mode/driver/settings.h"
#include "llvm_mode/driver/toolchain.h"

bool checks_refuse_conflicts(const struct request *request,
                             const struct compiler_settings *settings,
                             const struct toolchain *toolchain, struct error *err);

/* Speaks only when linking, so once per program, and never to a build system's probe, which may
 * take any message for a failure. */
void checks_print_notices(const struct request *request, const struct compiler_settings *settings,
                          const struct toolchain *toolchain);

#endif
