/* The queue's section of the state file: which entries have been trimmed and fuzzed. Entries are
 * known by their bytes, so it stays right when files are deleted or renumbered. */
#ifndef MOBFUZZ_CORPUS_PROGRESS_H
#define MOBFUZZ_CORPUS_PROGRESS_H

#include "corpus/queue.h"
#include "corpus/state.h"

void progress_save(const struct queue *queue, struct state *state);
void progress_restore(struct queue *queue, const struct state *state);

#endif
