/* What a link gets in place of libFuzzer. */
#ifndef MOBFUZZ_DRIVER_HARNESS_H
#define MOBFUZZ_DRIVER_HARNESS_H

#include "llvm_mode/driver/request.h"
#include "llvm_mode/driver/toolchain.h"

/* Adds nothing unless the request is for a harness's executable. */
void harness_add_link_inputs(struct arguments *command, const struct request *request,
                             const struct compiler_settings *settings,
                             const struct toolchain *toolchain);

#endif
