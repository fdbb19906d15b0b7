/* afl-fuzz --libfuzzer: the work that a harness hands over when it is given libFuzzer's flags.
 * protocol/libfuzzer.h says how. The lines that tools parse keep libFuzzer's wording. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_COMMAND_H
#define MOBFUZZ_TOOLS_LIBFUZZER_COMMAND_H

#include "tools/libfuzzer/job.h"

/* Takes the arguments that follow --libfuzzer, and returns the exit status. */
int libfuzzer_main(char **arguments, main_loop *fuzz);

#endif
