/* What a libFuzzer harness does once it is started. Nothing in this folder is instrumented.
 *
 * Under a fuzzer it starts the fork server once the harness is initialised, and then runs input
 * after input in one process. By itself it follows libFuzzer's command line if it is given one of
 * those flags. Otherwise it runs the files and folders that it is given, or else standard input. */
#ifndef MOBFUZZ_HARNESS_DRIVER_H
#define MOBFUZZ_HARNESS_DRIVER_H

#include <stdbool.h>

#include "llvm_mode/harness/feed.h"

/* Returns the exit status. With always_libfuzzer, no flag is needed for that command line. */
int __mobfuzz_drive(int *argc, char ***argv, test_function *test, bool always_libfuzzer);

/* For a harness with a main of its own. Like libFuzzer's, it ends the process. */
int LLVMFuzzerRunDriver(int *argc, char ***argv, test_function *test);

#endif
