/* Words for why reset has had to release runs: the call or signal, and its source line. */
#ifndef MOBFUZZ_EXECUTOR_RELEASE_CAUSE_H
#define MOBFUZZ_EXECUTOR_RELEASE_CAUSE_H

#include "executor/probe.h"

/* Runs a few of the batch's inputs again, in a new server, to find the line. Returns a text to be
 * freed, such as "start a process (vfork, at main.c:12)". */
char *release_cause(struct probe *probe, const struct batch *batch);

#endif
