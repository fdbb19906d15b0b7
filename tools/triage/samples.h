/* From libcrashtrace's samples of a run that was killed, to where its time or its memory went: the
 * innermost function that is in every sample, and so has not returned. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SAMPLES_H
#define MOBFUZZ_TOOLS_TRIAGE_SAMPLES_H

#include <stdbool.h>

#include "tools/triage/crash.h"
#include "tools/triage/source.h"
#include "tools/triage/symbols.h"

/* Sets the crash's stack from the samples under that heading in its report. The innermost frame has
 * the line of the loop or the recursive function, or line 0 if the samples are at several lines
 * with no loop around them. False if there are no such samples. */
bool samples_read(struct crash *crash, const char *heading, struct symbols *symbols,
                  struct sources *sources);

#endif
