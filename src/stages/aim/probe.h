/* Finds the bytes of an entry that the code around an aim depends on. It changes a stretch, and
 * looks at the edges and operands there. The stretch matters most if those are new, less if there
 * are fewer, and least if the run now turns away long before. */
#ifndef MOBFUZZ_STAGES_AIM_PROBE_H
#define MOBFUZZ_STAGES_AIM_PROBE_H

#include "campaign/runner.h"
#include "mutate/byte_map.h"

/* Refines the map of the current stage's entry, which is loaded, in about so many runs. The zone is
 * as in graph/aims.h. */
void probe_bytes(struct runner *runner, const struct aim_nearness *zone, struct byte_map *map,
                 size_t runs);

#endif
