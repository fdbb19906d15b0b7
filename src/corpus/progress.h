/* The queue's sections of the state file: what the stages and the search know of each entry.
 * Entries are known by their bytes, so it stays right when files are deleted or renumbered. */
#ifndef MOBFUZZ_CORPUS_PROGRESS_H
#define MOBFUZZ_CORPUS_PROGRESS_H

#include "corpus/queue.h"
#include "corpus/state.h"

/* The program is known by a hash. What has been solved and earned holds only for the same one. */
void progress_save(const struct queue *queue, struct state *state, uint64_t program);
void progress_restore(struct queue *queue, const struct state *state, uint64_t program);

#endif
