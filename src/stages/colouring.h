/* Colourisation: gives an input other bytes wherever that leaves its path as it is. An operand that
 * changes with them then tells where in the input it came from. */
#ifndef MOBFUZZ_STAGES_COLOURING_H
#define MOBFUZZ_STAGES_COLOURING_H

#include <stdint.h>

#include "stages/runner.h"

/* Colours the bytes in place, within the current stage and in at most COLOUR_MAX_RUNS runs. The
 * path is the trace_hash of their edges. */
void colour_input(struct runner *runner, struct input *input, uint64_t path);

#endif
