/* A share of the time that follows a stage's yield: its usual share, times the square of what it
 * has lately earned in a second over what havoc has. */
#ifndef MOBFUZZ_SEARCH_EARNED_SHARE_H
#define MOBFUZZ_SEARCH_EARNED_SHARE_H

#include <stdint.h>

#include "search/yield.h"

/* In percent. All zero for a stage whose share does not depend on its yield. */
struct share_range {
    double least;
    double usual;
    double most;
};

/* Starts as all zero. */
struct earned_share {
    struct yield own; /* these two are by the second, over the same stretch of time */
    struct yield havoc;
    uint64_t due_ns; /* of the campaign's time, from which the stage may run again */
};

void earned_share_note_havoc(struct earned_share *share, double reward, uint64_t spent_ns);

/* Puts off the stage's next turn. A change of share thus does not reach back. */
void earned_share_charge(struct earned_share *share, struct share_range range, double reward,
                         uint64_t spent_ns);

#endif
