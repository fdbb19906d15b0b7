/* Where an input differs from the one that it was made from. If the change brought new behaviour,
 * the bytes that steer the new code are mostly next to it: the rest of a header or a statement. */
#ifndef MOBFUZZ_BASE_DIFF_RANGE_H
#define MOBFUZZ_BASE_DIFF_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/rng.h"

/* Several changes may lie between the two ends, so only the ends are sure to be at one. All zero is
 * the diff range of an input without a parent. */
struct diff_range {
    bool is_known;
    uint32_t start; /* the first byte that differs */
    uint32_t end;   /* just after the last */
};

struct diff_range diff_range_between(const uint8_t *before, size_t before_size,
                                     const uint8_t *after, size_t after_size);

/* Follows the same bytes when a block is taken out of the input. */
void diff_range_note_cut(struct diff_range *diff, size_t at, size_t length);

/* One of the ends, or any position if they are unknown. At most input_size. */
size_t diff_range_draw_end(struct diff_range diff, size_t input_size, struct rng *rng);

#endif
