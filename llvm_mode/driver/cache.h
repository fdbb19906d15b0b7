/* Keeps ccache from serving an object that was built with other settings. It sees neither our
 * variables nor the contents of an allow list, so we show it a fingerprint of them. */
#ifndef MOBFUZZ_DRIVER_CACHE_H
#define MOBFUZZ_DRIVER_CACHE_H

#include "llvm_mode/driver/arguments.h"
#include "llvm_mode/driver/request.h"
#include "llvm_mode/driver/settings.h"
#include "llvm_mode/driver/toolchain.h"

/* Serves a ccache that runs us, and one that we run. Adds to the end of the command. */
void cache_reveal_settings(struct arguments *command, const struct request *request,
                           const struct compiler_settings *settings,
                           const struct toolchain *toolchain);

#endif
