/* The one table of mutation operators, which havoc and NIC share. */
#ifndef MOBFUZZ_MUTATE_MUTATION_H
#define MOBFUZZ_MUTATE_MUTATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/diff_range.h"
#include "base/rng.h"
#include "mutate/dictionary.h"
#include "protocol/messages.h"

/* An input being mutated. Its buffer has room for the mutator's max_size. */
struct input {
    uint8_t *bytes;
    size_t size;
};

/* What operators draw on. It owns nothing, and the caller may change any field between calls. */
struct mutator {
    struct rng *rng;
    const struct dictionary *dictionary; /* may be empty, but not NULL */
    size_t min_size;                     /* at most max_size */
    size_t max_size;                     /* from 1 to INPUT_MAX_BYTES */
    struct byte_span separator;          /* of messages; empty if an input has none */

    /* Another queue entry to take blocks from, if source_size is not 0. Change it often. */
    const uint8_t *source;
    size_t source_size;
    struct diff_range source_diff;
};

struct mutation {
    const char *name;
    unsigned weight;     /* its share of havoc's draws */
    bool nests;          /* it may multiply the input's nesting */
    bool moves_messages; /* it needs a separator */

    /* Works at or near the position, which is from 0 to the input's size. Never grows the input
     * past max_size, nor shrinks it below min_size or to nothing. Returns false, leaving the input
     * as it was, when it cannot apply. */
    bool (*apply)(struct input *input, size_t at, const struct mutator *mutator);
};

#define MUTATION_COUNT 37
extern const struct mutation mutations[MUTATION_COUNT];

static inline unsigned mutation_weight(const struct mutation *row, const struct mutator *mutator)
{
    return row->moves_messages && mutator->separator.size == 0 ? 0 : row->weight;
}

bool mutation_apply_in_message(const struct mutation *row, struct input *input, size_t at,
                               const struct mutator *mutator);

/* Applies the row. If the input has messages, one that works on bytes sees only the message at the
 * position, so that it spares the separators and measures lengths by the message. */
static inline bool mutation_apply(const struct mutation *row, struct input *input, size_t at,
                                  const struct mutator *mutator)
{
    return mutator->separator.size > 0 && !row->moves_messages
               ? mutation_apply_in_message(row, input, at, mutator)
               : row->apply(input, at, mutator);
}

/* Bit i stands for row i. */
typedef uint64_t operator_set;

/* Copies the bytes into the input, cut to max_size or padded with zeros to min_size. */
void input_load(struct input *input, const uint8_t *bytes, size_t size,
                const struct mutator *mutator);

#endif
