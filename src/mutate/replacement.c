/* The half of replacement.h that writes the wanted operand. places.c is the other. */
#include "mutate/replacement.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "mutate/floats.h"
#include "mutate/integers.h"

static struct replacement of_place(const struct place *place)
{
    return (struct replacement){ .at = place->at, .removed = place->size, .size = place->size };
}

static size_t write_field(const struct place *place, const struct operand *wanted,
                          struct replacement *out)
{
    uint64_t value = integer_read(wanted->bytes, wanted->size, false) + (uint64_t)place->excess;
    if (!fits_in_field(value, wanted->size, place->size))
        return 0;
    *out = of_place(place);
    integer_write(out->bytes, place->size, place->encoding == ENCODING_BIG_ENDIAN, value);
    return 1;
}

static struct replacement as_number(const struct place *place, const char *sign, size_t digits,
                                    uint64_t value)
{
    struct replacement number = of_place(place);
    const char *format = place->encoding == ENCODING_DECIMAL ? "%s%.*" PRIu64
                         : place->encoding == ENCODING_HEX   ? "%s%.*" PRIx64
                                                             : "%s%.*" PRIX64;
    number.size = (size_t)snprintf((char *)number.bytes, sizeof number.bytes, format, sign,
                                   (int)digits, value);
    return number;
}

/* Some formats forbid leading zeros, and some have fields of a fixed width. */
static size_t write_number(const struct place *place, const struct operand *wanted,
                           struct replacement *out)
{
    uint64_t value = integer_read(wanted->bytes, wanted->size, false);
    size_t count = 0;
    out[count++] = as_number(place, "", 1, value);
    if (out[0].size < place->size)
        out[count++] = as_number(place, "", place->size, value);
    uint64_t extended = sign_extended(value, wanted->size);
    if (place->encoding == ENCODING_DECIMAL && extended > INT64_MAX)
        out[count++] = as_number(place, "-", 1, -extended);
    return count;
}

/* The operand may be a bound, so its neighbours at the place's precision are written too. */
static size_t write_float(const struct place *place, const struct operand *wanted,
                          struct replacement *out)
{
    if (!is_float_width(wanted->size))
        return 0;
    bool is_text =
        place->encoding == ENCODING_FLOAT_TEXT || place->encoding == ENCODING_DOUBLE_TEXT;
    size_t width = place->encoding == ENCODING_FLOAT_TEXT ? sizeof(float)
                   : is_text                              ? sizeof(double)
                                                          : place->size;
    size_t precision = MIN(width, wanted->size);
    double value = float_rounded(float_read(wanted->bytes, wanted->size, false), precision);
    const double values[] = { value, float_next(value, INFINITY, precision),
                              float_next(value, -INFINITY, precision) };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        out[i] = of_place(place);
        if (is_text)
            out[i].size = float_print((char *)out[i].bytes, values[i], precision);
        else
            float_write(out[i].bytes, width, place->encoding == ENCODING_FLOAT_BIG_ENDIAN,
                        values[i]);
    }
    return COUNT_OF(values);
}

static struct replacement as_bytes(size_t at, size_t removed, const struct operand *wanted)
{
    struct replacement replacement = { .at = at, .removed = removed, .size = wanted->size };
    memcpy(replacement.bytes, wanted->bytes, wanted->size);
    return replacement;
}

/* Over what is there, before it, in its place, and as a field that a NUL ends. */
static size_t write_bytes(const struct place *place, const struct operand *wanted,
                          size_t input_size, struct replacement *out)
{
    if (wanted->size == 0)
        return 0;
    size_t room = input_size - place->at;
    size_t count = 0;
    out[count++] = as_bytes(place->at, MIN(wanted->size, room), wanted);
    out[count++] = as_bytes(place->at, 0, wanted);
    if (place->encoding == ENCODING_TEXT && place->size != wanted->size) {
        out[count++] = as_bytes(place->at, place->size, wanted);
        out[count] = as_bytes(place->at, MIN(wanted->size + 1u, room), wanted);
        out[count++].size++;
    }
    return count;
}

size_t replacements_for(const struct place *place, const struct operand *wanted, size_t input_size,
                        struct replacement out[REPLACEMENTS_PER_PLACE])
{
    switch (place->encoding) {
    case ENCODING_LITTLE_ENDIAN:
    case ENCODING_BIG_ENDIAN:
        return write_field(place, wanted, out);
    case ENCODING_MEMORY:
    case ENCODING_TEXT:
        return write_bytes(place, wanted, input_size, out);
    case ENCODING_FLOAT_LITTLE_ENDIAN:
    case ENCODING_FLOAT_BIG_ENDIAN:
    case ENCODING_FLOAT_TEXT:
    case ENCODING_DOUBLE_TEXT:
        return write_float(place, wanted, out);
    default:
        return write_number(place, wanted, out);
    }
}

bool replacement_reduce(struct replacement *replacement, const uint8_t *input)
{
    const uint8_t *old = input + replacement->at;
    while (replacement->size > 0 && replacement->removed > 0 &&
           replacement->bytes[replacement->size - 1] == old[replacement->removed - 1]) {
        replacement->size--;
        replacement->removed--;
    }
    size_t same = 0;
    while (same < MIN(replacement->size, replacement->removed) &&
           replacement->bytes[same] == old[same])
        same++;
    replacement->at += same;
    replacement->removed -= same;
    replacement->size -= same;
    memmove(replacement->bytes, replacement->bytes + same, replacement->size);
    return replacement->size > 0 || replacement->removed > 0;
}

bool replacement_apply(const struct replacement *replacement, const struct input *original,
                       struct input *mutant, const struct mutator *mutator)
{
    size_t size = original->size - replacement->removed + replacement->size;
    if (size == 0 || size < mutator->min_size || size > mutator->max_size)
        return false;
    size_t rest = replacement->at + replacement->removed;
    memcpy(mutant->bytes, original->bytes, replacement->at);
    memcpy(mutant->bytes + replacement->at, replacement->bytes, replacement->size);
    memcpy(mutant->bytes + replacement->at + replacement->size, original->bytes + rest,
           original->size - rest);
    mutant->size = size;
    return true;
}
