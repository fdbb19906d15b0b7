/* The parts of a run that count, as the program chooses them with __AFL_COVERAGE_OFF and its kin.
 *
 * Instrumented code keeps the maps' addresses in registers, so counting cannot be sent elsewhere.
 * It goes on, and a copy of the maps is put back: when the program turns coverage on again, or else
 * by whoever sees the run end. */
#ifndef MOBFUZZ_PROTOCOL_SELECTION_H
#define MOBFUZZ_PROTOCOL_SELECTION_H

#include <stdbool.h>

#include "protocol/maps.h"

enum selection_change { SELECT_ON, SELECT_OFF, SELECT_DISCARD, SELECT_SKIP, SELECT_START_OFF };

/* These do nothing for maps without a selection. */
void selection_change(const struct maps *maps, enum selection_change change);
void selection_begin_run(const struct maps *maps);

/* Leaves in the maps what counts, and begins the next run. Of a run that died all counts, since its
 * trace is what tells it from other faults. */
void selection_end_run(const struct maps *maps, bool has_died);

#endif
