/* An instance's list of the entries that it has added since it started, one name to a line. A peer
 * on another machine reads on from where it stopped, and need not list the queue. It is only a
 * hint: a reader also lists the queue now and then, so failures here are ignored. */
#ifndef MOBFUZZ_CORPUS_JOURNAL_H
#define MOBFUZZ_CORPUS_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/folder.h"
#include "corpus/output.h"

/* All zero writes nothing. */
struct journal {
    bool is_open;
    int fd;
};

/* Replaces the last process's journal. An output without an instance name has none. */
struct journal journal_begin(const struct output *output);
void journal_add(const struct journal *journal, const char *name);
void journal_close(struct journal *journal);

/* All zero has read nothing. */
struct journal_reader {
    uint64_t edition; /* tells one journal from the next; 0 if there is none */
    uint64_t offset;
};

/* Appends the names that are new since the last call. If the journal has been replaced or is seen
 * for the first time, skips to its end and returns false: then the queue must be listed. */
bool journal_read(struct journal_reader *reader, const char *path, struct name_list *names);

#endif
