/* -minimize_crash=1 and -cleanse_crash=1. The result has the same fault as the file: the same kind,
 * exit status, name of the sanitizer's error and DEDUP_TOKEN, if the sanitizer prints one. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_MINIMIZE_H
#define MOBFUZZ_TOOLS_LIBFUZZER_MINIMIZE_H

#include "tools/libfuzzer/job.h"

job_work minimize_crash;

#endif
