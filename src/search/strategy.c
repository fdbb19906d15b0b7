#include "search/strategy.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const char *const policy_names[] = { "adaptive", "paper", "uniform", "off", NULL };
const char *const arm_rule_names[] = { "adaptive", "paper", "uniform", "all", NULL };
const char *const energy_rule_names[] = { "adaptive", "paper", "afl", NULL };

/* clang-format off */
/* By policy:                                 adaptive         paper         uniform          off */
static const enum arm_rule arm_rules[] =       { ARMS_ADAPTIVE,   ARMS_PAPER,   ARMS_UNIFORM,    ARMS_ALL };
static const enum energy_rule energy_rules[] = { ENERGY_ADAPTIVE, ENERGY_PAPER, ENERGY_ADAPTIVE, ENERGY_AFL };

static const struct {
    const char *name;
    bool in_preset[POLICY_COUNT];
} features[FEATURE_COUNT] = {
    [FEATURE_NONE]           = { "",               { 1, 1, 1, 1 } },
    [FEATURE_FAVOUR_BEST]    = { "favour-best",    { 1, 1, 1, 0 } },
    [FEATURE_PRIORITY]       = { "priority",       { 1, 0, 1, 0 } },
    [FEATURE_SUMS]           = { "sums",           { 1, 0, 1, 0 } },
    [FEATURE_TRIM]           = { "trim",           { 1, 1, 1, 1 } },
    [FEATURE_INPUT_TO_STATE] = { "input-to-state", { 1, 0, 1, 1 } },
    [FEATURE_DETERMINISTIC]  = { "deterministic",  { 1, 1, 1, 1 } },
    [FEATURE_DIFF_RANGE]     = { "diff-range",     { 1, 0, 1, 1 } },
    [FEATURE_SPLICE_DIFF]    = { "splice-diff",    { 1, 0, 1, 1 } },
    [FEATURE_NESTING]        = { "nesting",        { 1, 0, 1, 0 } },
    [FEATURE_NIC]            = { "nic",            { 1, 1, 1, 1 } },
    [FEATURE_NIC_PLATEAU]    = { "nic-plateau",    { 1, 0, 1, 0 } },
    [FEATURE_NIC_NEWEST]     = { "nic-newest",     { 1, 0, 1, 0 } },
    [FEATURE_NIC_DIFF]       = { "nic-diff",       { 1, 0, 1, 0 } },
    [FEATURE_NIC_PATIENCE]   = { "nic-patience",   { 1, 0, 1, 0 } },
};
/* clang-format on */

struct strategy strategy_preset(enum policy policy)
{
    struct strategy strategy = {
        .policy = policy, .bandit = mpmab_default_config(arm_rules[policy], energy_rules[policy])
    };
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        strategy.has[i] = features[i].in_preset[policy];
    return strategy;
}

static bool switch_one(struct strategy *strategy, const char *word, struct error *err)
{
    bool is_on = !starts_with(word, "no-");
    struct text_buffer names = { 0 };
    for (size_t i = FEATURE_NONE + 1; i < FEATURE_COUNT; i++) {
        if (strcmp(word + (is_on ? 0 : strlen("no-")), features[i].name) == 0) {
            strategy->has[i] = is_on;
            free(names.text);
            return true;
        }
        text_append(&names, " %s", features[i].name);
    }
    error_set(err, "Bad option value", "--switch knows no '%s'", word);
    error_remedy(err, "any of these, each with no- to turn it off:%s", names.text);
    free(names.text);
    return false;
}

bool strategy_switch(struct strategy *strategy, const char *list, struct error *err)
{
    char *words = text_copy(list ? list : "");
    bool ok = true;
    for (char *rest = words, *word; ok && (word = strsep(&rest, ", "));)
        ok = !*word || switch_one(strategy, word, err);
    free(words);
    return ok;
}
