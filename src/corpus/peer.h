/* One folder that another fuzzer adds inputs to, and which of its files we know. For sync.c. */
#ifndef MOBFUZZ_CORPUS_PEER_H
#define MOBFUZZ_CORPUS_PEER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/folder.h"
#include "base/hash_set.h"
#include "corpus/journal.h"
#include "corpus/output.h"

/* Why the folder should be listed. */
enum listing_need {
    LISTING_NONE,
    LISTING_ROUTINE, /* it has changed, and the hints may have told all */
    LISTING_URGENT,  /* it has changed in a way that no hint explains */
    LISTING_FIRST,
};

struct peer {
    char *name;
    char *folder;
    bool is_foreign; /* from -F: its files may have any name, and it has no cursor */

    /* Names of files that may be new, from its journal or the watcher. */
    struct name_list hints;
    struct journal_reader journal;
    char *journal_path; /* NULL if it is foreign */
    bool is_watched;

    enum listing_need need;
    uint64_t listed_ns; /* by the monotonic clock */

    struct name_list waiting; /* new files, of which the first `taken` have been handed out */
    size_t taken;
    struct hash_set known; /* by name, size and time */

    /* Names that need no second look for as long as the peer does not start again. */
    struct hash_set complete;
    uint64_t start_stamp; /* tells its starts apart; 0 if they cannot be told */

    /* While neither the folder nor its newest file changes, there is nothing to list. */
    bool settled;
    uint64_t folder_stamp;
    char *newest_path;
    uint64_t newest_stamp;

    /* Files with lower ids that were there by this Unix time have been handed out. */
    uint32_t cursor;
    uint64_t cursor_ns;
    bool cursor_unsaved;
};

/* Takes over the folder's path. Picks up the cursor that an earlier run left in the output. */
struct peer peer_open(const char *name, char *folder, bool is_foreign, const struct output *output);
void peer_close(struct peer *peer);

/* True for a file that the caller will get from elsewhere. */
typedef bool hint_filter(const void *context, const char *name);

/* Adds the hinted files to those waiting, and brings peer->need up to date. The cost does not
 * depend on how many files the folder has. */
void peer_follow_hints(struct peer *peer, hint_filter *is_relayed, const void *context);

/* Adds every file that is not known to those waiting. */
void peer_list(struct peer *peer);

/* The name of the next waiting file, which lasts until the next call, or NULL. */
const char *peer_take(struct peer *peer);

/* Does nothing while files are waiting. */
bool peer_save_cursor(struct peer *peer, const struct output *output, struct error *err);

#endif
