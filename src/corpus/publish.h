/* Brings up to date the files that describe the queue to other programs: the markers in
 * queue/.state, pareto/ and pareto.csv. This looks at every entry, so do it along with the
 * statistics and not for each find. */
#ifndef MOBFUZZ_CORPUS_PUBLISH_H
#define MOBFUZZ_CORPUS_PUBLISH_H

#include <stdbool.h>

#include "base/error.h"
#include "base/objective_set.h"
#include "corpus/queue.h"

/* The front is over these objectives: all that are in use. Call it only once the seeds have run. */
bool publish_queue(struct queue *queue, combination objectives, struct error *err);

#endif
