#include "mutate/havoc.h"

#include <assert.h>
#include <string.h>

#include "base/numbers.h"
#include "mutate/operators.h"

/* How often an operator works within HAVOC_NEARBY_BYTES of the one before. Fields that must change
 * together, such as a tag and its length, are usually neighbours. */
#define HAVOC_NEARBY_PERCENT 25
#define HAVOC_NEARBY_BYTES   16

/* How often that operator goes where the input repeats itself, and the places that are looked at to
 * find such a one. */
#define NESTING_REPETITION_PERCENT 75u
#define NESTING_REPETITION_TRIES   32u

/* Operators that may decline in one stack. It ends a stack for an input that none can change. */
#define REFUSALS_MAX 256

/* The most that a diff splice takes on either side of the splice source's diff range, and the
 * places after the input's where it may land. */
#define SPLICE_DIFF_REACH_BYTES 31
#define SPLICE_DIFF_SHIFTS      4

void havoc_init(struct havoc *havoc, const struct mutator *mutator)
{
    *havoc = (struct havoc){ .mutator = *mutator };
    for (unsigned row = 0; row < MUTATION_COUNT; row++) {
        unsigned weight = mutation_weight(&mutations[row], mutator);
        assert(havoc->ticket_count + weight <= HAVOC_TICKETS);
        memset(havoc->tickets + havoc->ticket_count, (int)row, weight);
        havoc->ticket_count += weight;
    }
}

static unsigned draw_row(const struct havoc *havoc)
{
    return havoc->tickets[rng_below(havoc->mutator.rng, havoc->ticket_count)];
}

/* A power of two. The lesser of two draws makes each depth rarer than the one before. */
static unsigned draw_stack_size(struct rng *rng, size_t input_size)
{
    unsigned max_depth = 1;
    for (size_t size = HAVOC_SMALL_INPUT_BYTES; size <= input_size && max_depth < HAVOC_MAX_DEPTH;
         size *= 4)
        max_depth++;
    uint64_t one = rng_below(rng, max_depth + 1);
    uint64_t other = rng_below(rng, max_depth + 1);
    return 1u << MIN(one, other);
}

static size_t draw_nearby(struct rng *rng, size_t at, size_t reach, size_t input_size)
{
    size_t high = MIN(at + reach, input_size);
    size_t low = high > 2 * reach ? high - 2 * reach : 0;
    return low + rng_below(rng, high - low + 1);
}

size_t havoc_draw_near_diff(struct rng *rng, struct diff_range diff, size_t input_size)
{
    size_t reach = 1 + draw_magnitude(rng, HAVOC_DIFF_BYTES);
    return draw_nearby(rng, diff_range_draw_end(diff, input_size, rng), reach, input_size);
}

static size_t draw_first_position(struct rng *rng, struct diff_range diff, size_t input_size)
{
    return rng_chance(rng, HAVOC_DIFF_PERCENT) ? havoc_draw_near_diff(rng, diff, input_size)
                                               : rng_below(rng, input_size + 1);
}

static size_t draw_later_position(struct rng *rng, size_t last_at, size_t input_size)
{
    return rng_chance(rng, HAVOC_NEARBY_PERCENT)
               ? draw_nearby(rng, last_at, HAVOC_NEARBY_BYTES, input_size)
               : rng_below(rng, input_size + 1);
}

unsigned havoc_mutate(struct havoc *havoc, struct input *input, struct diff_range diff)
{
    struct rng *rng = havoc->mutator.rng;
    unsigned wanted = draw_stack_size(rng, input->size);
    unsigned applied = 0;
    size_t last_at = 0;
    havoc->last_operators = 0;
    for (unsigned refusals = 0; applied < wanted && refusals < REFUSALS_MAX;) {
        size_t at = applied == 0 ? draw_first_position(rng, diff, input->size)
                                 : draw_later_position(rng, last_at, input->size);
        unsigned row = draw_row(havoc);
        if (mutation_apply(&mutations[row], input, at, &havoc->mutator)) {
            applied++;
            havoc->last_operators |= (operator_set)1 << row;
            last_at = at;
        } else {
            refusals++;
        }
    }
    return applied;
}

unsigned havoc_mutate_by_map(struct havoc *havoc, struct input *input, const struct byte_map *map,
                             const double chances[MUTATION_COUNT])
{
    struct rng *rng = havoc->mutator.rng;
    unsigned wanted = draw_stack_size(rng, HAVOC_SMALL_INPUT_BYTES);
    unsigned applied = 0;
    havoc->last_operators = 0;
    for (unsigned tries = 0; applied < wanted && tries < REFUSALS_MAX; tries++) {
        unsigned row = draw_row(havoc);
        if (rng_unit(rng) < chances[row] &&
            mutation_apply(&mutations[row], input, byte_map_draw(map, input->size, rng),
                           &havoc->mutator)) {
            applied++;
            havoc->last_operators |= (operator_set)1 << row;
        }
    }
    return applied;
}

bool havoc_splice(const struct mutator *mutator, struct input *input)
{
    size_t source_size = MIN(mutator->source_size, mutator->max_size);
    size_t first = 0;
    size_t end = MIN(input->size, source_size);
    while (first < end && input->bytes[first] == mutator->source[first])
        first++;
    while (end > first && input->bytes[end - 1] == mutator->source[end - 1])
        end--;
    if (end - first < 2 || source_size < mutator->min_size)
        return false;

    size_t cut = first + 1 + rng_below(mutator->rng, end - first - 1);
    memcpy(input->bytes + cut, mutator->source + cut, source_size - cut);
    input->size = source_size;
    return true;
}

bool havoc_splice_diff(const struct mutator *mutator, struct input *input, struct diff_range diff)
{
    struct rng *rng = mutator->rng;
    if (mutator->source_size == 0)
        return false;
    size_t centre = diff_range_draw_end(mutator->source_diff, mutator->source_size - 1, rng);
    size_t before = draw_magnitude(rng, MIN(centre + 1, SPLICE_DIFF_REACH_BYTES)) - 1;
    size_t length =
        before + draw_magnitude(rng, MIN(mutator->source_size - centre, SPLICE_DIFF_REACH_BYTES));

    size_t at = diff_range_draw_end(diff, input->size, rng);
    at += rng_below(rng, SPLICE_DIFF_SHIFTS);

    /* Overwriting puts one diff range on the other, for records that have the same layout. */
    bool overwrites = rng_below(rng, 2);
    if (overwrites)
        at = at > before ? at - before : 0;
    at = MIN(at, input->size);
    size_t replaced = overwrites ? MIN(length, input->size - at) : 0;
    if (length - replaced > room_to_grow(input, mutator))
        return false;
    memcpy(resize_block(input, at, replaced, length), mutator->source + centre - before, length);
    return true;
}

/* The diff range is only second best: a change that moved offsets has its ends far from the
 * nesting. */
static size_t draw_nested_position(struct rng *rng, const struct input *input,
                                   struct diff_range diff)
{
    unsigned tries = rng_chance(rng, NESTING_REPETITION_PERCENT) ? NESTING_REPETITION_TRIES : 0;
    while (tries-- > 0) {
        size_t at = rng_below(rng, input->size + 1);
        if (is_repeated_at(input, at))
            return at;
    }
    return draw_first_position(rng, diff, input->size);
}

bool havoc_repeat_nesting(struct havoc *havoc, struct input *input, struct diff_range diff)
{
    size_t at = draw_nested_position(havoc->mutator.rng, input, diff);
    unsigned row = draw_row(havoc);
    while (!mutations[row].nests)
        row = draw_row(havoc);
    havoc->last_operators = (operator_set)1 << row;
    return mutation_apply(&mutations[row], input, at, &havoc->mutator);
}
