/* On what terms a stage may run, and what it is granted. */
#ifndef MOBFUZZ_SEARCH_BUDGET_H
#define MOBFUZZ_SEARCH_BUDGET_H

#include <stdint.h>

#include "search/earned_share.h"
#include "search/strategy.h"

enum trigger {
    TRIGGER_VISIT, /* in each visit, with its entry */
    TRIGGER_NIC,   /* when search_starts_nic, with no entry */
};

enum length {
    LENGTH_RUNS,   /* the time that `amount` typical runs would take, with some slack */
    LENGTH_ENERGY, /* the same for the runs that the bandit grants the visit */
    LENGTH_VISIT,  /* the longest that a visit may take */
    LENGTH_ROUND,  /* `amount` percent of what is left of the round */
};

struct terms {
    enum trigger trigger;
    enum feature feature; /* that the strategy must have */
    double time_percent;  /* the most that it may have had of the campaign's time; 0 is no limit */
    struct share_range earned;
    enum length length;
    unsigned amount;
};

/* A stage ends with the round, even if it has time left. */
struct budget {
    uint64_t runs; /* 0 if only the time counts */
    uint64_t ns;
};

#endif
