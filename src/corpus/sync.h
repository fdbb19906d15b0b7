/* Finds what other fuzzers have added: in the queue/ of every sibling of a -M or -S instance, and
 * in the folders that -F names. A file is known by its name, size and time and not by its number,
 * so gaps, late files and a peer that starts again lose nothing. New files are learned of
 * from hints: the peer's journal, and the kernel's notices. Listing a folder is the fallback, and
 * has a small share of the time. A peer's trouble is never an error here.
 *
 *     sync_scan, sync_next until it says no more, run those inputs, sync_commit
 */
#ifndef MOBFUZZ_CORPUS_SYNC_H
#define MOBFUZZ_CORPUS_SYNC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "corpus/names.h"
#include "corpus/queue.h"

struct sync;

struct import {
    const uint8_t *input; /* lasts until the next call */
    size_t size;
    struct origin origin; /* lasts until sync_close */
};

/* The queue must outlive the result. With no instance name and no folders there is never anything
 * to import. */
struct sync *sync_open(const struct queue *queue, const char *const *foreign_folders,
                       size_t foreign_count);

/* Takes NULL. */
void sync_close(struct sync *sync);

/* Looks for new peers and new files. Files not yet taken from an earlier scan stay in line. */
void sync_scan(struct sync *sync);

/* The next new file whose bytes the queue has not had; false when there are no more. */
bool sync_next(struct sync *sync, struct import *import);

/* Records in .synced/ that all the inputs taken so far have been run, so that a resume does not
 * run them again. */
bool sync_commit(struct sync *sync, struct error *err);

#endif
