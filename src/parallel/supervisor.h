/* -j: several instances under one supervisor. Each instance is a process that runs an ordinary -M
 * or -S campaign, and they share their finds through the output folder like any others. The
 * supervisor fuzzes nothing. It shows their figures and warnings, starts again one that dies, and
 * stops them together. */
#ifndef MOBFUZZ_PARALLEL_SUPERVISOR_H
#define MOBFUZZ_PARALLEL_SUPERVISOR_H

#include "parallel/instance.h"
#include "report/terminal.h"

/* Runs every instance, and returns as an instance_main does. */
int supervisor_run(const struct settings *settings, struct terminal *terminal,
                   instance_main *run_instance, struct name_list *folders, struct error *err);

#endif
