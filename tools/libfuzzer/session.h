/* Fuzzing on libFuzzer's terms. It is an ordinary campaign in a scratch folder, whose finds of
 * coverage are copied to the first corpus folder, and which ends at its first fault. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_SESSION_H
#define MOBFUZZ_TOOLS_LIBFUZZER_SESSION_H

#include "tools/libfuzzer/job.h"

job_work session_run;

#endif
