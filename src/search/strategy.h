/* The parts of the search, each of which can be switched alone. A --policy is a preset of them. */
#ifndef MOBFUZZ_SEARCH_STRATEGY_H
#define MOBFUZZ_SEARCH_STRATEGY_H

#include <stdbool.h>

#include "base/error.h"
#include "mobfuzz_mpmab.h"

enum policy { POLICY_ADAPTIVE, POLICY_PAPER, POLICY_UNIFORM, POLICY_OFF, POLICY_COUNT };

/* By their enums, and then NULL. */
extern const char *const policy_names[], *const arm_rule_names[], *const energy_rule_names[];

enum feature {
    FEATURE_NONE,
    FEATURE_FAVOUR_BEST, /* the best entries of the round's objectives are favoured */
    FEATURE_PRIORITY,    /* most entries are chosen by priority.h, and not in the queue's order */
    FEATURE_SUMS,        /* a run that only raises a sum over sites is kept */
    FEATURE_TRIM,
    FEATURE_INPUT_TO_STATE,
    FEATURE_DETERMINISTIC,
    FEATURE_DIFF_RANGE,  /* mutants change an entry mostly where it differs from its parent */
    FEATURE_SPLICE_DIFF, /* and some take what was new in another entry */
    FEATURE_NESTING,     /* entries of an objective that grows by nesting get more of that */
    FEATURE_NIC,
    FEATURE_NIC_PLATEAU,  /* it also starts when visits have stopped finding edges */
    FEATURE_NIC_NEWEST,   /* its parents are the newest and best entries, not a random tenth */
    FEATURE_NIC_DIFF,     /* it too works near the diff range */
    FEATURE_NIC_PATIENCE, /* it ends when it has stopped gaining */
    FEATURE_COUNT
};

struct strategy {
    enum policy policy; /* the preset that it began as, for the reports */
    struct mpmab_config bandit;
    bool has[FEATURE_COUNT];
};

struct strategy strategy_preset(enum policy policy);

/* Applies a list such as "no-priority,nesting", which may be NULL. */
bool strategy_switch(struct strategy *strategy, const char *list, struct error *err);

#endif
