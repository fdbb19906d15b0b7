/* Fills the queue at the start: from the user's seeds, from another campaign, or from the files
 * that queue/ holds already. Nothing is run here. */
#ifndef MOBFUZZ_CORPUS_SEEDS_H
#define MOBFUZZ_CORPUS_SEEDS_H

#include <stdbool.h>

#include "base/error.h"
#include "base/rng.h"
#include "corpus/queue.h"

/* Skips files that are empty, too large or unreadable, and seeds that repeat another, and logs
 * that. The queue may be left empty. Shuffle is for AFL_SHUFFLE_QUEUE, and otherwise NULL. */
bool seeds_load(struct queue *queue, struct rng *shuffle, struct error *err);

#endif
