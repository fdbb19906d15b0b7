/* Makes an input smaller and plainer while an oracle finds it still the same: the same crash, the
 * same path, or whatever else the caller wants kept. Nothing here runs the target.
 *
 * It fills blocks with '0', then deletes blocks, replaces byte values and replaces single bytes
 * until nothing more helps. To fill batches it guesses that the next edits will fare as the last
 * did, and drops what follows a wrong guess. The result is that of trying one edit at a time. */
#ifndef MOBFUZZ_TOOLS_REDUCE_SHRINK_H
#define MOBFUZZ_TOOLS_REDUCE_SHRINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "executor/batch.h"
#include "protocol/messages.h"

struct shrink {
    /* The input, changed in place. At any moment it is the best that the oracle has accepted. */
    uint8_t *bytes;
    size_t size;
    struct byte_span separator; /* if it has messages, whole ones are deleted first */

    /* Sets same[i] for every run of the batch, whose timeout_ms and fresh are its own to set.
     * Returning false ends the work, as after an error or at a deadline. */
    bool (*oracle)(void *context, struct batch *candidates, bool *same);
    void *context;

    bool is_hurried; /* time may run out, so deleting comes before filling */

    /* For showing progress. */
    const char *activity;
    uint64_t candidates_judged;
};

/* False if the oracle ended the work early. Never tries the empty input. */
bool shrink_input(struct shrink *shrink);

#endif
