#include "mutate/edits.h"

#include <string.h>

#include "base/numbers.h"
#include "config.h"
#include "mutate/integers.h"

const struct edit_step edit_steps[EDIT_STEP_COUNT] = {
    { "flip8", EDIT_FLIP_BYTES, .width = 1, .in_short_form = true },
    { "flip1", EDIT_FLIP_BITS, .width = 1, .in_short_form = true },
    { "flip2", EDIT_FLIP_BITS, .width = 2 },
    { "flip4", EDIT_FLIP_BITS, .width = 4 },
    { "flip16", EDIT_FLIP_BYTES, .width = 2 },
    { "flip32", EDIT_FLIP_BYTES, .width = 4 },
    { "arith8", EDIT_ADD, .width = 1, .in_short_form = true, .is_arithmetic = true },
    { "arith16", EDIT_ADD, .width = 2, .is_arithmetic = true },
    { "arith32", EDIT_ADD, .width = 4, .is_arithmetic = true },
    { "int8", EDIT_BOUNDARY, .width = 1, .in_short_form = true },
    { "int16", EDIT_BOUNDARY, .width = 2, .is_arithmetic = true },
    { "int32", EDIT_BOUNDARY, .width = 4, .is_arithmetic = true },
    { "ext_UO", EDIT_USER_TOKEN, .in_short_form = true },
    { "ext_UI", EDIT_INSERT_USER_TOKEN, .width = 0 },
    { "ext_AO", EDIT_AUTO_TOKEN, .width = 0 },
};

static size_t byte_orders(const struct edit_step *step)
{
    return step->width > 1 ? 2 : 1;
}

size_t edit_variants(const struct edit_step *step, const struct dictionary *dictionary)
{
    switch (step->kind) {
    case EDIT_FLIP_BITS:
        return 8;
    case EDIT_FLIP_BYTES:
        return 1;
    case EDIT_ADD:
        return byte_orders(step) * 2 * DETERMINISTIC_ADD_MAX;
    case EDIT_BOUNDARY:
        return byte_orders(step) * boundary_count(step->width);
    case EDIT_USER_TOKEN:
    case EDIT_INSERT_USER_TOKEN:
        return MIN(dictionary->user.count, DETERMINISTIC_USER_TOKENS);
    case EDIT_AUTO_TOKEN:
        return MIN(dictionary->learned.count + dictionary->constants.count,
                   DETERMINISTIC_AUTO_TOKENS);
    }
    return 0;
}

/* True if the bits that differ are one of the runs that the flip steps turn over. */
static bool is_flip(const uint8_t *old, const uint8_t *new, size_t width)
{
    uint64_t difference = integer_read(old, width, true) ^ integer_read(new, width, true);
    if (difference == 0)
        return true;
    unsigned shift = (unsigned)__builtin_ctzll(difference);
    uint64_t run = difference >> shift;
    if (run == 0x1 || run == 0x3 || run == 0xf)
        return true;
    return shift % 8 == 0 && (run == 0xff || run == 0xffff || run == 0xffffffff);
}

/* The bytes from the first that differs to the last. */
static size_t changed_span(const uint8_t *old, const uint8_t *new, size_t width)
{
    size_t first = 0;
    while (first < width && old[first] == new[first])
        first++;
    while (width > first && old[width - 1] == new[width - 1])
        width--;
    return width - first;
}

/* Bits are numbered from the top, so that a run of them crosses into the next byte. */
static bool flip_bits(const uint8_t *old, size_t room, unsigned bits, size_t first_bit,
                      struct edit *edit)
{
    edit->size = first_bit + bits > 8 ? 2 : 1;
    if (edit->size > room)
        return false;
    uint64_t mask = ((UINT64_C(1) << bits) - 1) << (8 * edit->size - first_bit - bits);
    integer_write(edit->bytes, edit->size, true, integer_read(old, edit->size, true) ^ mask);
    return true;
}

static bool flip_bytes(const uint8_t *old, size_t width, struct edit *edit)
{
    integer_write(edit->bytes, width, false, ~integer_read(old, width, false));
    return true;
}

static bool add(const uint8_t *old, size_t width, size_t variant, struct edit *edit)
{
    int32_t amount = (int32_t)(variant / 2 % DETERMINISTIC_ADD_MAX) + 1;
    edit->has_value = true;
    edit->value = variant % 2 ? -amount : amount;
    edit->big_endian = variant / 2 >= DETERMINISTIC_ADD_MAX;
    uint64_t sum = integer_read(old, width, edit->big_endian) + (uint64_t)(int64_t)edit->value;
    integer_write(edit->bytes, width, edit->big_endian, sum);
    bool needs_this_width = changed_span(old, edit->bytes, width) > width / 2;
    return needs_this_width && !is_flip(old, edit->bytes, width);
}

static bool store_boundary(const uint8_t *old, size_t width, size_t variant, struct edit *edit)
{
    uint64_t value = (uint64_t)boundary_values[variant % boundary_count(width)];
    edit->has_value = true;
    edit->value = (int32_t)value;
    edit->big_endian = variant >= boundary_count(width);
    integer_write(edit->bytes, width, edit->big_endian, value);
    bool same_both_ways =
        integer_read(edit->bytes, width, true) == integer_read(edit->bytes, width, false);
    return !(edit->big_endian && same_both_ways) && !is_flip(old, edit->bytes, width);
}

/* Of a list that is too long to try whole, each position gets another stretch. */
static const struct token *choose_token(const struct edit_step *step,
                                        const struct dictionary *dictionary, size_t position,
                                        size_t variant)
{
    size_t turn = position * edit_variants(step, dictionary) + variant;
    if (step->kind != EDIT_AUTO_TOKEN)
        return &dictionary->user.tokens[turn % dictionary->user.count];
    const struct token_list *learned = &dictionary->learned;
    size_t index = turn % (learned->count + dictionary->constants.count);
    return index < learned->count ? &learned->tokens[index]
                                  : &dictionary->constants.tokens[index - learned->count];
}

static bool put_token(const uint8_t *old, size_t room, const struct token *token, bool insert,
                      struct edit *edit)
{
    edit->size = token->size;
    memcpy(edit->bytes, token->bytes, token->size);
    return insert || (token->size <= room && memcmp(old, token->bytes, token->size) != 0);
}

bool edit_make(const struct edit_step *step, const struct edit_source *source, size_t position,
               size_t variant, struct edit *edit)
{
    const uint8_t *old = source->bytes + position;
    size_t room = source->size - position;
    size_t width = step->width;
    bool insert = step->kind == EDIT_INSERT_USER_TOKEN;
    edit->position = position;
    edit->size = width;
    edit->has_value = false;
    edit->big_endian = false;
    edit->value = 0;

    bool made = false;
    switch (step->kind) {
    case EDIT_FLIP_BITS:
        made = flip_bits(old, room, step->width, variant, edit);
        break;
    case EDIT_FLIP_BYTES:
        made = width <= room && flip_bytes(old, width, edit);
        break;
    case EDIT_ADD:
        made = width <= room && add(old, width, variant, edit);
        break;
    case EDIT_BOUNDARY:
        made = width <= room && store_boundary(old, width, variant, edit);
        break;
    case EDIT_USER_TOKEN:
    case EDIT_INSERT_USER_TOKEN:
    case EDIT_AUTO_TOKEN:
        made = put_token(old, room, choose_token(step, source->dictionary, position, variant),
                         insert, edit);
        break;
    }
    edit->replaced = insert ? 0 : edit->size;
    return made;
}

size_t edit_apply(const struct edit *edit, const struct edit_source *source, uint8_t *out)
{
    size_t tail_start = edit->position + edit->replaced;
    size_t tail_size = source->size - tail_start;
    memcpy(out, source->bytes, edit->position);
    memcpy(out + edit->position, edit->bytes, edit->size);
    memcpy(out + edit->position + edit->size, source->bytes + tail_start, tail_size);
    return edit->position + edit->size + tail_size;
}
