/* Runs what other fuzzers have found, and keeps what is new here too. */
#ifndef MOBFUZZ_STAGES_SYNC_H
#define MOBFUZZ_STAGES_SYNC_H

#include <stdint.h>

#include "campaign/runner.h"
#include "corpus/sync.h"

struct importer {
    struct sync *sync;
    uint64_t due_ns;
};

/* Also imports at once under AFL_IMPORT_FIRST. */
void importer_open(struct importer *importer, struct runner *runner);

/* Also imports once more under AFL_FINAL_SYNC, although the campaign is finished, unless it was by
 * a signal, an error or the run limit. */
void importer_close(struct importer *importer, struct runner *runner);

/* Does nothing until it is due. Yields to the end of the round, and is then due at once. */
void stage_sync(struct runner *runner, struct importer *importer);

#endif
