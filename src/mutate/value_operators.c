/* Operators that change a byte or an integer in place. */
#include "mutate/integers.h"
#include "mutate/operators.h"

/* Type codes, versions and counts are mostly below this. */
#define SMALL_BYTE_LIMIT 24

static bool xor_byte(struct input *input, size_t at, uint64_t bits)
{
    if (input->size == 0)
        return false;
    input->bytes[fit(input, at, 1)] ^= (uint8_t)bits;
    return true;
}

/* Declines to write what is there already, which would waste a run. */
static bool set_byte(struct input *input, size_t at, uint8_t value)
{
    if (input->size == 0 || input->bytes[fit(input, at, 1)] == value)
        return false;
    input->bytes[fit(input, at, 1)] = value;
    return true;
}

/* Up or down, and more often by a little. Never 0. */
static uint64_t draw_step(struct rng *rng)
{
    uint64_t step = draw_magnitude(rng, MUTATE_STEP_MAX);
    return rng_below(rng, 2) ? step : -step;
}

bool flip_bit(struct input *input, size_t at, const struct mutator *mutator)
{
    return xor_byte(input, at, 1u << rng_below(mutator->rng, 8));
}

bool set_random_byte(struct input *input, size_t at, const struct mutator *mutator)
{
    return xor_byte(input, at, 1 + rng_below(mutator->rng, UINT8_MAX));
}

bool set_small_byte(struct input *input, size_t at, const struct mutator *mutator)
{
    return set_byte(input, at, (uint8_t)rng_below(mutator->rng, SMALL_BYTE_LIMIT));
}

bool set_boundary_byte(struct input *input, size_t at, const struct mutator *mutator)
{
    return set_byte(input, at,
                    (uint8_t)boundary_values[rng_below(mutator->rng, boundary_count(1))]);
}

bool step_byte(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size == 0)
        return false;
    input->bytes[fit(input, at, 1)] += (uint8_t)draw_step(mutator->rng);
    return true;
}

bool swap_bytes(struct input *input, size_t at, const struct mutator *mutator)
{
    if (input->size < 2)
        return false;
    uint8_t *one = input->bytes + fit(input, at, 2);
    uint8_t *other =
        one + draw_length(mutator->rng, (size_t)(input->bytes + input->size - one) - 1);
    uint8_t moved = *one;
    *one = *other;
    *other = moved;
    return *one != *other;
}

/* An integer of several bytes in the input. */
struct field {
    uint8_t *bytes;
    size_t width;
    bool big_endian;
};

/* Half of the fields are aligned, as those of most formats are. False if the input is too short. */
static bool draw_field(const struct input *input, size_t at, struct rng *rng, struct field *field)
{
    static const uint8_t widths[] = { 2, 2, 2, 4, 4, 4, 4, 8 };
    uint64_t bits = rng_next(rng);
    size_t width = widths[bits % sizeof widths];
    if (input->size < width)
        return false;
    size_t offset = fit(input, at, width);
    if (bits & 0x100)
        offset &= ~(width - 1);
    *field = (struct field){ input->bytes + offset, width, (bits & 0x200) != 0 };
    return true;
}

static uint64_t field_read(struct field field)
{
    return integer_read(field.bytes, field.width, field.big_endian);
}

/* False if the field held that value already. */
static bool field_write(struct field field, uint64_t value)
{
    uint64_t before = field_read(field);
    integer_write(field.bytes, field.width, field.big_endian, value);
    return (before ^ value) << (64 - 8 * field.width) != 0;
}

bool reverse_integer(struct input *input, size_t at, const struct mutator *mutator)
{
    struct field field;
    return draw_field(input, at, mutator->rng, &field) &&
           field_write(field, integer_read(field.bytes, field.width, !field.big_endian));
}

/* Takes the byte order in which the field is the smaller number, since that is usually its own. */
bool step_integer(struct input *input, size_t at, const struct mutator *mutator)
{
    struct field field;
    if (!draw_field(input, at, mutator->rng, &field))
        return false;
    if (rng_chance(mutator->rng, 75) &&
        integer_read(field.bytes, field.width, !field.big_endian) < field_read(field))
        field.big_endian = !field.big_endian;
    return field_write(field, field_read(field) + draw_step(mutator->rng));
}

bool set_boundary_integer(struct input *input, size_t at, const struct mutator *mutator)
{
    struct field field;
    if (!draw_field(input, at, mutator->rng, &field))
        return false;
    int64_t value = boundary_values[rng_below(mutator->rng, boundary_count(field.width))];
    return field_write(field, (uint64_t)value);
}

/* A length or an offset that stays within the input, or ends near its end. A parser rejects most
 * other values at once. */
bool set_length(struct input *input, size_t at, const struct mutator *mutator)
{
    struct field field;
    if (!draw_field(input, at, mutator->rng, &field))
        return false;
    size_t rest = input->size - (size_t)(field.bytes - input->bytes);
    switch (rng_below(mutator->rng, 4)) {
    case 0:
        return field_write(field, rest - rng_below(mutator->rng, 2 * field.width + 1));
    case 1:
        return field_write(field, input->size + 1 - draw_length(mutator->rng, input->size));
    default:
        return field_write(field, rng_below(mutator->rng, input->size));
    }
}
