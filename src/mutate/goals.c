#include "mutate/goals.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "config.h"

/* The first attempt at a comparison is the likeliest by far. After this many, each from another
 * value, half of the further chances are taken, and that share falls with the square. */
#define GOAL_EAGER_ATTEMPTS 2u

/* Attempts are counted in a table of this size, by hash. */
#define GOAL_SLOTS (1u << 20)

/* When this many pairs of operands have been tried, all attempts are forgotten. That bounds the
 * memory, and gives a long campaign second chances. */
#define TRIED_MAX_PAIRS (1u << 19)

static uint64_t hash_with(uint64_t hash, const struct operand *operand)
{
    uint8_t bytes[sizeof hash + OPERAND_MAX_BYTES];
    memcpy(bytes, &hash, sizeof hash);
    memcpy(bytes + sizeof hash, operand->bytes, OPERAND_MAX_BYTES);
    return hash_bytes(bytes, sizeof hash + operand->size);
}

static uint64_t goal_of(const struct operand_pair *pair, const struct operand *wanted)
{
    /* A loop that compares two variables may be going through a keyword, letter by letter. */
    uint64_t turn = pair->kind == COMPARISON_INTEGERS ? pair->turn : 0;
    return hash_with(turn << 32 | pair->site, wanted);
}

struct attempt_key attempt_key_of(const struct operand_pair *pair, const struct operand *wanted,
                                  bool is_guess)
{
    uint64_t goal = goal_of(pair, wanted);
    uint64_t approach = goal + is_guess;
    const struct operand *seen = wanted == &pair->left ? &pair->right : &pair->left;
    return (struct attempt_key){ goal, approach, hash_with(approach, seen) };
}

static bool is_met(const struct operand_pair *pair)
{
    return pair->left.size == pair->right.size &&
           memcmp(pair->left.bytes, pair->right.bytes, pair->left.size) == 0;
}

void goals_note_met(struct goals *goals, struct comparisons log)
{
    if (goals->tried.count + goals->met.count >= TRIED_MAX_PAIRS)
        goals_free(goals);
    for (const struct operand_pair *pair = log.items; pair < log.items + log.count; pair++)
        if (is_met(pair))
            hash_set_add(&goals->met, goal_of(pair, &pair->right));
}

/* The hash stands in for chance, so that asking twice gives the same answer. */
static bool is_worth_another_attempt(const struct goals *goals, struct attempt_key key)
{
    unsigned attempts = goals->attempts ? goals->attempts[key.approach % GOAL_SLOTS] : 0;
    unsigned odds = 1 + attempts * attempts / (GOAL_EAGER_ATTEMPTS * GOAL_EAGER_ATTEMPTS);
    return attempts < UINT8_MAX && key.operands % odds == 0;
}

bool goals_want(const struct goals *goals, struct attempt_key key)
{
    return is_worth_another_attempt(goals, key) && !hash_set_has(&goals->met, key.goal) &&
           !hash_set_has(&goals->tried, key.operands);
}

void goals_prefetch(const struct goals *goals, struct attempt_key key)
{
    if (goals->attempts)
        __builtin_prefetch(&goals->attempts[key.approach % GOAL_SLOTS]);
}

void goals_note_tried(struct goals *goals, struct attempt_key key, bool cost_runs)
{
    if (hash_set_has(&goals->tried, key.operands))
        return;
    hash_set_add(&goals->tried, key.operands);
    if (!goals->attempts)
        goals->attempts = memory_alloc(GOAL_SLOTS, sizeof *goals->attempts);
    uint8_t *attempts = &goals->attempts[key.approach % GOAL_SLOTS];
    *attempts += cost_runs && *attempts < UINT8_MAX;
}

void goals_free(struct goals *goals)
{
    hash_set_free(&goals->met);
    hash_set_free(&goals->tried);
    free(goals->attempts);
    *goals = (struct goals){ 0 };
}
