/* Finds where in the program a run is released, for the line that tells the user. */
#ifndef MOBFUZZ_RUNTIME_RESET_FRAMES_H
#define MOBFUZZ_RUNTIME_RESET_FRAMES_H

#include <stdint.h>

#include "protocol/reset_report.h"

/* Loads the unwinder. Call it before the snapshot. */
void frames_prepare(void);

/* From a signal handler: notes the frames from the interrupted instruction outwards, but for those
 * in the system's libraries. */
void frames_note(struct reset_report *report, uintptr_t interrupted);

#endif
