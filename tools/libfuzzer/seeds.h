/* Gathers the seeds of all the folders and of -seed_inputs in the campaign's one input folder. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_SEEDS_H
#define MOBFUZZ_TOOLS_LIBFUZZER_SEEDS_H

#include "tools/libfuzzer/job.h"

/* Also sets the longest input, to which the seeds are cut. */
bool seeds_gather(const struct job *job, struct settings *settings, struct error *err);

#endif
