/* AFL's file names, such as id:000012,src:000003,op:havoc,rep:4,+cov. Every name made here is
 * valid UTF-8 without control characters, fits a file system, and is to be freed. */
#ifndef MOBFUZZ_CORPUS_NAMES_H
#define MOBFUZZ_CORPUS_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where an input came from: set seed, or peer, or op. */
struct origin {
    const char *seed; /* orig:NAME, from the name of a seed's file or of its entry */

    const char *peer; /* sync:PEER,src:SOURCE */

    const char *op;  /* src:SOURCE,op:OP, then the details that are set */
    uint32_t source; /* the id of the parent, or of the peer's file */
    bool has_partner;
    uint32_t partner; /* +N: the id of the other parent of a splice */
    bool has_position;
    uint32_t position; /* pos:N */
    bool has_value;
    bool big_endian;
    int32_t value;      /* val:+N or val:be:+N */
    uint32_t stacked;   /* rep:N, unless 0 */
    uint64_t operators; /* havoc's, a bit for each; not in the name */
};

/* For queue/ and hangs/. A seed whose name already begins with this id keeps that name. */
char *name_for_entry(uint32_t id, const struct origin *origin, bool new_edge);
char *name_for_crash(uint32_t id, int signal, const struct origin *origin);

/* False if the name is not id:N, alone or followed by other fields. */
bool name_read_id(const char *name, uint32_t *id);

/* How many names in the folder have an id. Sets *next_id to one more than the highest, or 0. */
size_t names_count_ids(const char *folder, uint32_t *next_id);

/* False unless the name's second field gives a parent in the same queue. */
bool name_read_parent(const char *name, uint32_t *parent_id);

/* The peer that an entry was imported from, within the name, and its id there; or NULL. */
const char *name_read_peer(const char *name, size_t *length, uint32_t *source_id);

#endif
