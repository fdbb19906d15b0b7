/* AFL's macros for harnesses: __AFL_LOOP, __AFL_INIT and the __AFL_FUZZ_ family. They are defined
 * on the command line, as a forced header would show in -E output and upset precompiled ones. */
#ifndef MOBFUZZ_DRIVER_MACROS_H
#define MOBFUZZ_DRIVER_MACROS_H

#include <stdbool.h>

#include "llvm_mode/driver/arguments.h"

void macros_define(struct arguments *command, bool for_gcc);

/* __AFL_LEAK_CHECK, __AFL_LSAN_OFF and __AFL_LSAN_ON, which need LeakSanitizer. */
void macros_define_leak_checks(struct arguments *command);

#endif
