/* Operators that multiply nesting. A stack overflow needs tens of thousands of levels, which single
 * insertions would never add up to. */
#include <ctype.h>

#include "mutate/offsets.h"
#include "mutate/operators.h"

/* A nesting operator adds up to the input's size, or up to MUTATE_NEST_BYTES if that is more. One
 * in MUTATE_NEST_LEAP_ODDS may add MUTATE_NEST_LEAP times as much. So depth can multiply from find
 * to find, while long inputs, which run slowly, stay rare. */
#define MUTATE_NEST_BYTES     128
#define MUTATE_NEST_LEAP      32
#define MUTATE_NEST_LEAP_ODDS 32

/* The longest block that is repeated: one level of nesting may take a keyword and several tokens.
 */
#define UNIT_MAX_BYTES 64

/* Copies are added this many at a time where the alignment of what follows matters. */
#define ALIGNMENT 8

/* Enough to tell 17,576 copies apart. */
#define LABEL_LETTERS 3

/* Fewer bytes than these often come again by chance. */
#define REPEATED_BYTES 8

bool is_repeated_at(const struct input *input, size_t at)
{
    const uint8_t *here = input->bytes + at;
    size_t reach = MIN(input->size - at, UNIT_MAX_BYTES + REPEATED_BYTES);
    return reach > REPEATED_BYTES && *here != 0 &&
           memmem(here + 1, reach - 1, here, REPEATED_BYTES);
}

/* The most that one operator may add this time. */
static size_t draw_budget(const struct input *input, const struct mutator *mutator)
{
    size_t budget = MAX(input->size, MUTATE_NEST_BYTES);
    if (rng_below(mutator->rng, MUTATE_NEST_LEAP_ODDS) == 0)
        budget *= MUTATE_NEST_LEAP;
    return MIN(budget, room_to_grow(input, mutator));
}

/* Half the time near the limit, since only a large step sets a record in an input that is deep. */
static size_t draw_copies(struct rng *rng, size_t limit)
{
    return rng_below(rng, 2) ? draw_magnitude(rng, limit) : 1 + rng_below(rng, limit);
}

/* The length of a block that starts at the position, which is inside the input. A level often ends
 * just before its first byte comes again, as in "<a><a>" or {"a":{"a":. Otherwise it is mostly
 * very short. */
static size_t draw_unit(const struct input *input, size_t at, struct rng *rng)
{
    size_t limit = MIN(input->size - at, UNIT_MAX_BYTES);
    const uint8_t *unit = input->bytes + at;
    const uint8_t *again = rng_below(rng, 2) ? memchr(unit + 1, *unit, limit - 1) : NULL;
    return again ? (size_t)(again - unit) : draw_magnitude(rng, draw_magnitude(rng, limit));
}

/* Fills the stretch with copies of its first bytes. */
static void tile(uint8_t *stretch, size_t length, size_t total)
{
    for (size_t filled = length; filled < total; filled *= 2)
        memcpy(stretch + filled, stretch, MIN(filled, total - filled));
}

/* Follows the block with that many copies of itself. */
static void multiply(struct input *input, size_t at, size_t length, size_t copies)
{
    size_t total = length * (copies + 1);
    tile(resize_block(input, at, length, total), length, total);
}

bool repeat_block(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size == 0)
        return false;
    at = fit(input, at, 1);
    size_t length = draw_unit(input, at, mutator->rng);
    size_t limit = draw_budget(input, mutator) / length;
    if (limit == 0)
        return false;
    multiply(input, at, length, draw_copies(mutator->rng, limit));
    return true;
}

/* Writes the copies over what follows. An insertion would move all that a format's offsets point
 * to.
 */
bool repeat_in_place(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size == 0)
        return false;
    at = fit(input, at, 1);
    size_t length = draw_unit(input, at, mutator->rng);
    size_t limit = (input->size - at) / length - 1;
    if (limit == 0)
        return false;
    tile(input->bytes + at, length, length * (1 + draw_magnitude(mutator->rng, limit)));
    return true;
}

/* Lets one part of a binary format grow, while the rest can still be found. */
bool repeat_and_relocate(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size == 0)
        return false;
    at = fit(input, at, 1);
    size_t length = draw_unit(input, at, mutator->rng);
    size_t limit = draw_budget(input, mutator) / (ALIGNMENT * length);
    if (limit == 0)
        return false;
    size_t copies = ALIGNMENT * draw_magnitude(mutator->rng, limit);
    if (!offsets_make_room(input, at, copies * length, rng_below(mutator->rng, 4) == 0))
        return false;
    multiply(input, at, length, copies);
    return true;
}

/* Gives the last word of each copy an ending of its own, for the lists and scopes that refuse a
 * name twice. */
bool repeat_numbered(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size == 0)
        return false;
    at = fit(input, at, 1);
    size_t length = draw_unit(input, at, mutator->rng);
    size_t label_at = length;
    while (label_at > 0 && !isalpha(input->bytes[at + label_at - 1]))
        label_at--;
    size_t stride = length + LABEL_LETTERS;
    size_t limit = draw_budget(input, mutator) / stride;
    if (label_at == 0 || limit == 0)
        return false;

    size_t copies = draw_copies(mutator->rng, limit);
    const uint8_t *unit = input->bytes + at;
    uint8_t *copy = resize_block(input, at + length, 0, copies * stride);
    for (size_t number = 0; number < copies; number++, copy += stride) {
        memcpy(copy, unit, label_at);
        for (size_t i = 0, rest = number; i < LABEL_LETTERS; i++, rest /= 26)
            copy[label_at + i] = (uint8_t)('a' + rest % 26);
        memcpy(copy + label_at + LABEL_LETTERS, unit + label_at, length - label_at);
    }
    return true;
}

/* Where the bracket at the position is closed, or 0 if it is no bracket or stays open. */
static size_t find_closing_bracket(const struct input *input, size_t at)
{
    uint8_t opening = input->bytes[at];
    if (opening != '(' && opening != '[' && opening != '{')
        return 0;
    uint8_t closing = opening == '(' ? ')' : opening + 2;
    for (size_t i = at, depth = 0; i < input->size; i++) {
        depth += (size_t)(input->bytes[i] == opening) - (input->bytes[i] == closing);
        if (depth == 0)
            return i;
    }
    return 0;
}

/* Repeats an opening block, and as often a closing block further on: a(b)c becomes a(((b)))c. This
 * keeps the input valid for parsers that recurse only over what they have accepted. */
bool nest_blocks(struct input *input, size_t at, const struct mutator *mutator)
{
    struct rng *rng = mutator->rng;
    if (input->size < 2)
        return false;
    at = fit(input, at, 2);
    size_t opening = draw_unit(input, at, rng);
    size_t centre = at + opening;
    if (centre == input->size)
        return false;

    size_t closing_at = find_closing_bracket(input, at);
    size_t closing = 1;
    if (closing_at < centre) {
        closing_at = centre + draw_magnitude(rng, input->size - centre) - 1;
        /* A closing block is about as long as its opening one: compare <a> and </a>. */
        size_t guess =
            rng_below(rng, 2) ? opening + rng_below(rng, 2) : draw_magnitude(rng, opening);
        closing = MIN(guess, input->size - closing_at);
    }

    size_t limit = draw_budget(input, mutator) / (opening + closing);
    if (limit == 0)
        return false;
    size_t copies = draw_copies(rng, limit);
    multiply(input, closing_at, closing, copies);
    multiply(input, at, opening, copies);
    return true;
}
