/* Colorization: gives an input other bytes wherever that leaves its path as it is. An operand that
 * changes with them then tells where in the input it came from. */
#ifndef MOBFUZZ_STAGES_INPUT_TO_STATE_COLORIZE_H
#define MOBFUZZ_STAGES_INPUT_TO_STATE_COLORIZE_H

#include <stdint.h>

#include "campaign/runner.h"

/* Colours the bytes in place, within the current stage and in at most COLORIZE_MAX_RUNS runs. The
 * path is the trace_hash of their edges. */
void colorize(struct runner *runner, struct input *input, uint64_t path);

/* Gives each byte another of its class, so that a name remains a name and a number a number. The
 * same seed gives the same colours. */
void colorize_bytes(uint8_t *bytes, size_t size, uint64_t seed);

#endif
