/* What one objective is. All that is special about it is said here, so the rest of the fuzzer need
 * not know it by name. objectives.h has the table. */
#ifndef MOBFUZZ_FEEDBACK_OBJECTIVE_H
#define MOBFUZZ_FEEDBACK_OBJECTIVE_H

#include <stdbool.h>

#include "base/objective_set.h"
#include "base/run.h"
#include "protocol/seen.h"

/* Records that are kept for each site of the program apart, as edges are. */
struct site_records {
    uint32_t count;

    /* Makes the target send the traces of runs that may set one. Returns the best scores, by site.
     */
    uint8_t *(*watch)(struct seen *seen);

    /* The run's cells. Room is for an objective that makes a single one. */
    struct trace (*of_run)(const struct run_result *run, uint32_t *room);
    uint8_t (*score)(uint32_t cell);
};

struct objective {
    char name[OBJECTIVE_NAME_BYTES];
    const char *unit;
    const char *record_key; /* in the statistics; the name of a program's own is added to it */
    enum counter counter;
    uint64_t (*measure)(const struct run_result *run); /* in its place, unless NULL */

    /* The value is 1 / counter. The best entry is then nearly always one that the program refuses
     * at once, so it is not worked on or kept as it is. */
    bool is_inverse;

    /* A run is kept if it beats the last one that was by more than one part in this many; or 0. */
    unsigned record_step;
    const struct site_records *sites; /* may be NULL */

    uint64_t slow_from;    /* a run from this value on may outlast the timeout, unless it is 0 */
    bool records_are_slow; /* so may one that sets a record */

    bool on_request; /* only a batch with measures_on_request has its value and its sites */

    bool follows_sites;    /* a site whose record keeps rising is followed, however low that is */
    bool rises_by_bytes;   /* a site's next record is often a matter of the input's next byte */
    bool grows_by_nesting; /* its entries get more of the nesting operators */

    /* The value at which the program dies, by overflows.h; may be NULL. */
    uint64_t (*limit)(void);
};

#endif
