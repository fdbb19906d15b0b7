/* Climbs a comparison whose operand is not in the input, because the program has transformed it. If
 * a small change matched one more byte there, the next byte of the input probably decides the next.
 */
#ifndef MOBFUZZ_STAGES_INPUT_TO_STATE_SWEEP_H
#define MOBFUZZ_STAGES_INPUT_TO_STATE_SWEEP_H

#include "campaign/runner.h"

/* Tries every value of the byte after the one that matched, if the stage's entry was kept for a
 * comparison and no edge. The entry must be loaded. */
void sweep_next_byte(struct runner *runner);

#endif
