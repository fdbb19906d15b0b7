/* -jobs and -fork. Each process is a whole job of its own, and they share their finds through the
 * first corpus folder. Both functions return the exit status. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_PARALLEL_H
#define MOBFUZZ_TOOLS_LIBFUZZER_PARALLEL_H

#include "tools/libfuzzer/job.h"

/* Runs the job -jobs times, -workers at a time, whatever becomes of each. */
int parallel_jobs(const struct job *job, int (*run)(const struct job *job));

/* Fuzzes in -fork processes, which all end when one meets a fault that is not ignored. */
int parallel_fork(const struct job *job);

#endif
