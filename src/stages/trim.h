/* Shortens an entry, once, as far as it still does all that it was kept for. A shorter input runs
 * faster, and more of its mutations land on bytes that matter. */
#ifndef MOBFUZZ_STAGES_TRIM_H
#define MOBFUZZ_STAGES_TRIM_H

#include "campaign/runner.h"

void stage_trim(struct runner *runner, struct entry *entry);

#endif
