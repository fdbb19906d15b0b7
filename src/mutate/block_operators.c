/* Operators that insert, delete and overwrite blocks: new ones, the input's own, the splice
 * source's and tokens. */
#include "mutate/operators.h"

static bool insert(struct input *input, size_t at, const uint8_t *block, size_t length,
                   const struct mutator *mutator)
{
    if (length > room_to_grow(input, mutator))
        return false;
    memcpy(resize_block(input, at, 0, length), block, length);
    return true;
}

/* Declines to write what is there already, which would waste a run. */
static bool overwrite(struct input *input, size_t at, const uint8_t *block, size_t length)
{
    if (length > input->size)
        return false;
    uint8_t *place = input->bytes + fit(input, at, length);
    if (memcmp(place, block, length) == 0)
        return false;
    memmove(place, block, length);
    return true;
}

/* Half the time a byte of the input, which is likelier to mean something to the target. */
static uint8_t draw_byte(const struct input *input, struct rng *rng)
{
    if (input->size > 0 && rng_below(rng, 2))
        return input->bytes[rng_below(rng, input->size)];
    return (uint8_t)rng_next(rng);
}

static uint8_t draw_filler(const struct input *input, struct rng *rng)
{
    switch (rng_below(rng, 8)) {
    case 0:
        return UINT8_MAX;
    case 1:
    case 2:
        return 0;
    default:
        return draw_byte(input, rng);
    }
}

/* The most that one insertion adds: it may double an input, or give a tiny one a start. */
static size_t growth_limit(const struct input *input, const struct mutator *mutator)
{
    return MIN(room_to_grow(input, mutator), MAX(input->size, 4 * MUTATE_SHORT_BLOCK_BYTES));
}

/* Where a block of the source starts. Often it is in step with its destination, so that the fields
 * of one record land on those of another. */
static size_t draw_source(struct rng *rng, size_t source_size, size_t length, size_t at)
{
    size_t from = rng_below(rng, source_size - length + 1);
    size_t out_of_step = (from - at) % sizeof(uint32_t);
    return from >= out_of_step && rng_below(rng, 2) ? from - out_of_step : from;
}

bool insert_byte(struct input *input, size_t at, const struct mutator *mutator)
{
    uint8_t byte = draw_byte(input, mutator->rng);
    return insert(input, at, &byte, 1, mutator);
}

bool insert_run(struct input *input, size_t at, const struct mutator *mutator)
{
    if (room_to_grow(input, mutator) == 0)
        return false;
    uint8_t byte = draw_filler(input, mutator->rng);
    size_t length = draw_length(mutator->rng, growth_limit(input, mutator));
    memset(resize_block(input, at, 0, length), byte, length);
    return true;
}

bool fill_run(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size == 0)
        return false;
    size_t length = draw_length(mutator->rng, input->size);
    memset(input->bytes + fit(input, at, length), draw_filler(input, mutator->rng), length);
    return true;
}

bool delete_block(struct input *input, size_t at, const struct mutator *mutator)
{
    if (room_to_shrink(input, mutator) == 0)
        return false;
    size_t length = draw_length(mutator->rng, room_to_shrink(input, mutator));
    resize_block(input, fit(input, at, length), length, 0);
    return true;
}

bool cut_tail(struct input *input, size_t at, const struct mutator *mutator)
{
    size_t length = MIN(input->size - at, room_to_shrink(input, mutator));
    input->size -= length;
    return length > 0;
}

bool clone_block(struct input *input, size_t at, const struct mutator *mutator)
{
    size_t limit = MIN(input->size, room_to_grow(input, mutator));
    if (limit == 0)
        return false;
    size_t length = draw_length(mutator->rng, limit);
    size_t from = rng_below(mutator->rng, input->size - length + 1);

    /* The part of the source that lay behind the gap has moved with it. */
    uint8_t *gap = resize_block(input, at, 0, length);
    size_t unmoved = from < at ? MIN(length, at - from) : 0;
    memcpy(gap, input->bytes + from, unmoved);
    memcpy(gap + unmoved, input->bytes + from + unmoved + length, length - unmoved);
    return true;
}

bool copy_block(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size < 2)
        return false;
    size_t length = draw_length(mutator->rng, input->size - 1);
    size_t from = draw_source(mutator->rng, input->size, length, at);
    return overwrite(input, at, input->bytes + from, length);
}

bool swap_blocks(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size < 2)
        return false;
    size_t length = draw_length(mutator->rng, input->size / 2);
    size_t first = fit(input, at, 2 * length);
    size_t gap = draw_magnitude(mutator->rng, input->size - first - 2 * length + 1) - 1;
    uint8_t *one = input->bytes + first;
    uint8_t *other = one + length + gap;
    for (size_t i = 0; i < length; i++) {
        uint8_t moved = one[i];
        one[i] = other[i];
        other[i] = moved;
    }
    return true;
}

bool insert_from_source(struct input *input, size_t at, const struct mutator *mutator)
{
    size_t limit = MIN(mutator->source_size, growth_limit(input, mutator));
    if (limit == 0)
        return false;
    size_t length = draw_length(mutator->rng, limit);
    size_t from = rng_below(mutator->rng, mutator->source_size - length + 1);

    /* Starting with the byte that was at the position makes the first seam a natural one. */
    if (at < input->size && rng_below(mutator->rng, 2)) {
        size_t starts = mutator->source_size - length + 1 - from;
        const uint8_t *match = memchr(mutator->source + from, input->bytes[at], starts);
        from = match ? (size_t)(match - mutator->source) : from;
    }
    return insert(input, at, mutator->source + from, length, mutator);
}

bool copy_from_source(struct input *input, size_t at, const struct mutator *mutator)
{
    size_t limit = MIN(mutator->source_size, input->size);
    if (limit == 0)
        return false;
    size_t length = draw_length(mutator->rng, limit);
    size_t from = draw_source(mutator->rng, mutator->source_size, length, at);
    return overwrite(input, at, mutator->source + from, length);
}

/* Takes the splice source's bytes at the same offset, from where the two next differ. Entries of
 * one family share a layout, so this carries over whatever change made the splice source worth
 * keeping. */
bool align_with_source(struct input *input, size_t at, const struct mutator *mutator)
{
    size_t shared = MIN(mutator->source_size, input->size);
    size_t end = MIN(shared, at + 4 * MUTATE_SHORT_BLOCK_BYTES);
    while (at < end && input->bytes[at] == mutator->source[at])
        at++;
    if (at >= end)
        return false;
    memcpy(input->bytes + at, mutator->source + at, draw_length(mutator->rng, shared - at));
    return true;
}

bool insert_token(struct input *input, size_t at, const struct mutator *mutator)
{
    const struct token *token = dictionary_draw(mutator->dictionary, mutator->rng);
    return token && insert(input, at, token->bytes, token->size, mutator);
}

bool copy_token(struct input *input, size_t at, const struct mutator *mutator)
{
    const struct token *token = dictionary_draw(mutator->dictionary, mutator->rng);
    return token && overwrite(input, at, token->bytes, token->size);
}
