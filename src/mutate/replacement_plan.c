#include "mutate/replacement_plan.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "mutate/integers.h"
#include "mutate/operand_tokens.h"

/* So few replacements are cheaper to try than to sift by colorizing. */
#define REPLACE_UNCOLORIZED 64u

#define PREFETCH_PAIRS 8u

struct planner {
    struct plan *plan;
    const struct logged_input *original;
    const struct logged_input *colorized; /* may be NULL */
    bool guesses;
    struct goals *goals;
    struct rng *rng;
    size_t searches_left;

    /* The latest search, which serves all the cases of a switch. */
    const struct operand_pair *searched;
    struct places places;
};

static int by_site_and_turn(const void *a, const void *b)
{
    const struct operand_pair *left = a;
    const struct operand_pair *right = b;
    if (left->site != right->site)
        return left->site < right->site ? -1 : 1;
    return left->turn - right->turn;
}

static int likeliest_first(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;
    if (left->evidence != right->evidence)
        return left->evidence > right->evidence ? -1 : 1;
    return left->order < right->order ? -1 : left->order > right->order;
}

/* The same comparison in the colorized run, or NULL. */
static const struct operand_pair *twin_of(const struct operand_pair *pair,
                                          const struct logged_input *colorized)
{
    if (!colorized || colorized->count == 0)
        return NULL;
    const struct operand_pair *twin =
        bsearch(pair, colorized->pairs, colorized->count, sizeof *pair, by_site_and_turn);
    if (!twin || twin->kind != pair->kind)
        return NULL;
    return !comparison_is_of_integers(pair->kind) || twin->left.size == pair->left.size ? twin
                                                                                        : NULL;
}

static void search_for(struct planner *planner, const struct operand_pair *pair, bool is_left)
{
    const struct operand_pair *last = planner->searched;
    if (last && pair->kind == COMPARISON_CONSTANT && last->kind == pair->kind &&
        last->left.size == pair->left.size && by_site_and_turn(last, pair) == 0)
        return;

    const struct input *input = &planner->original->input;
    struct operand_search search = {
        .kind = pair->kind,
        .input_size = input->size,
        .diff = planner->original->diff,
        .max_places = planner->guesses ? GUESS_MAX_PLACES : OPERAND_MAX_PLACES,
        .original = { input->bytes, is_left ? &pair->left : &pair->right }
    };
    search.colorized = search.original;
    const struct operand_pair *twin = twin_of(pair, planner->colorized);
    if (twin)
        search.colorized = (struct sighting){ planner->colorized->input.bytes,
                                              is_left ? &twin->left : &twin->right };
    planner->places = places_find(&search, planner->rng);
    planner->searched = pair;
    planner->searches_left--;
}

static void add_candidates(struct planner *planner, const struct place *place,
                           const struct operand *wanted, struct attempt_key key)
{
    struct plan *plan = planner->plan;
    const struct input *input = &planner->original->input;
    struct replacement replacements[REPLACEMENTS_PER_PLACE];
    size_t count = replacements_for(place, wanted, input->size, replacements);
    for (size_t i = 0; i < count; i++) {
        if (!replacement_reduce(&replacements[i], input->bytes))
            continue;
        plan->candidates = memory_grow(plan->candidates, &plan->capacity, plan->count + 1,
                                       sizeof *plan->candidates);
        plan->candidates[plan->count] =
            (struct candidate){ replacements[i], key, place->evidence, plan->count };
        plan->count++;
    }
}

static void plan_goal(struct planner *planner, const struct operand_pair *pair,
                      const struct operand *wanted)
{
    struct attempt_key key = attempt_key_of(pair, wanted, planner->guesses);
    if (planner->searches_left == 0 || !goals_want(planner->goals, key))
        return;
    search_for(planner, pair, wanted == &pair->right);
    size_t count_before = planner->plan->count;
    for (size_t i = 0; i < planner->places.count; i++)
        add_candidates(planner, &planner->places.items[i], wanted, key);
    if (planner->plan->count == count_before)
        goals_note_tried(planner->goals, key, false);
}

/* Addresses differ from one process to the next, and would make a campaign unrepeatable. Linux
 * puts all that it randomises between 2^46 and 2^48. */
static bool may_be_address(const struct operand *operand)
{
    uint64_t top = integer_read(operand->bytes, operand->size, false) >> 46;
    return top >= 1 && top <= 3;
}

static void plan_pair(struct planner *planner, const struct operand_pair *pair)
{
    if (pair->kind == COMPARISON_INTEGERS &&
        (may_be_address(&pair->left) || may_be_address(&pair->right)))
        return;
    plan_goal(planner, pair, &pair->right);
    if (pair->kind != COMPARISON_CONSTANT && pair->kind != COMPARISON_FLOAT_CONSTANT)
        plan_goal(planner, pair, &pair->left);
}

/* From the end of the log, since the last comparisons are those that stopped the input. */
static bool make_plan(struct planner planner)
{
    struct plan *plan = planner.plan;
    const struct logged_input *original = planner.original;
    plan->count = 0;
    planner.searches_left = MAX(SEARCH_MAX_BYTES / (original->input.size + 1), SEARCH_MIN_COUNT);
    for (uint32_t i = original->count; i-- > 0;) {
        if (i >= PREFETCH_PAIRS) {
            const struct operand_pair *later = &original->pairs[i - PREFETCH_PAIRS];
            goals_prefetch(planner.goals, attempt_key_of(later, &later->right, planner.guesses));
        }
        plan_pair(&planner, &original->pairs[i]);
        if (!planner.colorized && !planner.guesses &&
            (plan->count > REPLACE_UNCOLORIZED || planner.places.found > OPERAND_MAX_PLACES))
            return false;
    }
    if (plan->count > 0)
        qsort(plan->candidates, plan->count, sizeof *plan->candidates, likeliest_first);
    return true;
}

void plan_guesses(struct plan *plan, const struct logged_input *original, struct goals *goals,
                  struct rng *rng)
{
    make_plan((struct planner){
        .plan = plan, .original = original, .guesses = true, .goals = goals, .rng = rng });
}

bool plan_uncolorized(struct plan *plan, const struct logged_input *original, struct goals *goals,
                      struct rng *rng)
{
    return make_plan(
        (struct planner){ .plan = plan, .original = original, .goals = goals, .rng = rng });
}

void plan_colorized(struct plan *plan, const struct logged_input *original,
                    struct logged_input *colorized, struct goals *goals, struct rng *rng)
{
    if (colorized->count > 0)
        qsort(colorized->pairs, colorized->count, sizeof *colorized->pairs, by_site_and_turn);
    make_plan((struct planner){
        .plan = plan, .original = original, .colorized = colorized, .goals = goals, .rng = rng });
}

void plan_free(struct plan *plan)
{
    free(plan->candidates);
    *plan = (struct plan){ 0 };
}
