#include "base/diff_range.h"

#include "base/numbers.h"

struct diff_range diff_range_between(const uint8_t *before, size_t before_size,
                                     const uint8_t *after, size_t after_size)
{
    size_t shorter = MIN(before_size, after_size);
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && before[head] == after[head])
        head++;
    while (head + tail < shorter && before[before_size - 1 - tail] == after[after_size - 1 - tail])
        tail++;
    return (struct diff_range){ true, (uint32_t)head, (uint32_t)(after_size - tail) };
}

static uint32_t after_cut(uint32_t position, size_t at, size_t length)
{
    return position > at ? position - (uint32_t)MIN(length, position - at) : position;
}

void diff_range_note_cut(struct diff_range *diff, size_t at, size_t length)
{
    diff->start = after_cut(diff->start, at, length);
    diff->end = after_cut(diff->end, at, length);
}

size_t diff_range_draw_end(struct diff_range diff, size_t input_size, struct rng *rng)
{
    if (!diff.is_known)
        return rng_below(rng, input_size + 1);
    size_t end = rng_below(rng, 2) ? diff.start : diff.end;
    return MIN(end, input_size);
}
