#include "base/focus.h"

#include "base/numbers.h"

struct focus focus_of_change(const uint8_t *before, size_t before_size, const uint8_t *after,
                             size_t after_size)
{
    size_t shorter = MIN(before_size, after_size);
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && before[head] == after[head])
        head++;
    while (head + tail < shorter && before[before_size - 1 - tail] == after[after_size - 1 - tail])
        tail++;
    return (struct focus){ true, (uint32_t)head, (uint32_t)(after_size - tail) };
}

static uint32_t after_cut(uint32_t position, size_t at, size_t length)
{
    return position > at ? position - (uint32_t)MIN(length, position - at) : position;
}

void focus_note_cut(struct focus *focus, size_t at, size_t length)
{
    focus->start = after_cut(focus->start, at, length);
    focus->end = after_cut(focus->end, at, length);
}

size_t focus_draw_end(struct focus focus, size_t input_size, struct rng *rng)
{
    if (!focus.is_known)
        return rng_below(rng, input_size + 1);
    size_t end = rng_below(rng, 2) ? focus.start : focus.end;
    return MIN(end, input_size);
}
