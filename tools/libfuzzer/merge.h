/* -merge=1: adds to the first folder few and short inputs of the others, which between them have
 * every edge and hit count that it lacks. Inputs with a fault are saved as such, and left out. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_MERGE_H
#define MOBFUZZ_TOOLS_LIBFUZZER_MERGE_H

#include "tools/libfuzzer/job.h"

job_work merge_corpora;

#endif
