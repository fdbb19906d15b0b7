/* The half of replacement.h that looks for an operand in the input. */
#include <ctype.h>
#include <math.h>

#include "base/numbers.h"
#include "mutate/floats.h"
#include "mutate/integers.h"
#include "mutate/replacement.h"

/* Evidence counts a point for each byte that matches, and more for those that rarely would. */
#define RARE_BYTE_EVIDENCE      4
#define COLORIZED_BYTE_EVIDENCE 16

/* And this many for each halving of the distance to the end of the diff range, from the first
 * figure to the last.
 */
#define NEARNESS_EVIDENCE 2
#define FAR_BYTES         128
#define NEAR_BYTES        4

/* A buffer may go on with bytes from elsewhere, so this much of a longer operand is a match. */
#define PREFIX_MIN_BYTES 4

/* More digits than a 64-bit number has. */
#define NUMBER_MAX_DIGITS 20

struct finder {
    const struct operand_search *search;
    struct rng *rng;
    struct places places;
    uint64_t ranks[OPERAND_MAX_PLACES]; /* evidence, then chance */
};

static unsigned evidence_at(const struct operand_search *search, size_t at, size_t size)
{
    unsigned evidence = 0;
    for (size_t i = at; i < at + size; i++) {
        uint8_t byte = search->original.input[i];
        if (byte != search->colorized.input[i])
            evidence += COLORIZED_BYTE_EVIDENCE;
        else
            evidence += byte > 1 && byte < UINT8_MAX ? RARE_BYTE_EVIDENCE : 1;
    }
    return evidence;
}

static unsigned nearness_of(struct diff_range diff, size_t at)
{
    size_t distance = at > diff.end ? at - diff.end : diff.end - at;
    unsigned evidence = 0;
    for (size_t reach = FAR_BYTES; diff.is_known && reach >= NEAR_BYTES && distance < reach;
         reach /= 2)
        evidence += NEARNESS_EVIDENCE;
    return evidence;
}

static void offer(struct finder *finder, struct place place)
{
    struct places *places = &finder->places;
    const struct operand_search *search = finder->search;
    place.evidence = evidence_at(search, place.at, place.size) / (place.excess ? 2 : 1) +
                     nearness_of(search->diff, place.at);
    uint64_t rank = (uint64_t)place.evidence << 32 | (uint32_t)rng_next(finder->rng);
    places->found++;

    size_t slot = 0;
    if (places->count < search->max_places) {
        slot = places->count++;
    } else {
        for (size_t i = 1; i < places->count; i++)
            slot = finder->ranks[i] < finder->ranks[slot] ? i : slot;
        if (rank < finder->ranks[slot])
            return;
    }
    places->items[slot] = place;
    finder->ranks[slot] = rank;
}

/* Binary integers */

static uint64_t value_of(const struct sighting *sighting)
{
    return integer_read(sighting->operand->bytes, sighting->operand->size, false);
}

/* What a field would hold in the original input and in the colorized one. */
struct field_values {
    uint64_t original;
    uint64_t colorized;
    int excess;
};

/* The widest field that has its lowest byte here; its size is 0 if there is none. Writing that one
 * also serves a program that reads a narrower one. */
static struct place widest_field(const struct operand_search *search, size_t lowest,
                                 enum encoding encoding, struct field_values values)
{
    bool big_endian = encoding == ENCODING_BIG_ENDIAN;
    size_t room = big_endian ? lowest + 1 : search->input_size - lowest;
    size_t size = 1;
    for (; size < MIN(room, search->original.operand->size); size++) {
        size_t at = big_endian ? lowest - size : lowest + size;
        if (search->original.input[at] != (uint8_t)(values.original >> 8 * size) ||
            search->colorized.input[at] != (uint8_t)(values.colorized >> 8 * size))
            break;
    }
    bool fits = fits_in_field(values.original, search->original.operand->size, size) &&
                fits_in_field(values.colorized, search->colorized.operand->size, size);
    return (struct place){ .at = big_endian ? lowest + 1 - size : lowest,
                           .size = fits ? size : 0,
                           .encoding = encoding,
                           .excess = values.excess };
}

static void find_fields(struct finder *finder, int excess)
{
    const struct operand_search *search = finder->search;
    struct field_values values = { value_of(&search->original) + (uint64_t)excess,
                                   value_of(&search->colorized) + (uint64_t)excess, excess };
    for (size_t at = 0; at < search->input_size; at++) {
        if (search->original.input[at] != (uint8_t)values.original ||
            search->colorized.input[at] != (uint8_t)values.colorized)
            continue;
        struct place little = widest_field(search, at, ENCODING_LITTLE_ENDIAN, values);
        struct place big = widest_field(search, at, ENCODING_BIG_ENDIAN, values);
        if (little.size > 1 || (little.size == 1 && big.size <= 1))
            offer(finder, little);
        if (big.size > 1)
            offer(finder, big);
    }
}

/* Numbers in text */

static unsigned digit_value(uint8_t byte)
{
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    uint8_t letter = byte | ('a' - 'A');
    return letter >= 'a' && letter <= 'f' ? 10u + letter - 'a' : UINT8_MAX;
}

static bool holds_number(const struct sighting *sighting, const struct place *place, unsigned base)
{
    const uint8_t *text = sighting->input + place->at;
    bool is_negative = text[0] == '-';
    uint64_t number = 0;
    for (size_t i = is_negative; i < place->size; i++)
        number = number * base + digit_value(text[i]);
    return low_bytes(is_negative ? -number : number, sighting->operand->size) == value_of(sighting);
}

static bool offer_number(struct finder *finder, size_t at, size_t size, unsigned base)
{
    const struct operand_search *search = finder->search;
    struct place place = { .at = at, .size = size, .encoding = ENCODING_DECIMAL };
    if (!holds_number(&search->original, &place, base) ||
        !holds_number(&search->colorized, &place, base))
        return false;
    if (base == 16) {
        place.encoding = ENCODING_HEX;
        for (size_t i = at; i < at + size; i++)
            if (isupper(search->original.input[i]))
                place.encoding = ENCODING_UPPER_HEX;
    }
    offer(finder, place);
    return true;
}

static void find_numbers(struct finder *finder, unsigned base)
{
    const uint8_t *input = finder->search->original.input;
    size_t input_size = finder->search->input_size;
    for (size_t at = 0; at < input_size; at++) {
        size_t digits = 0;
        while (at + digits < input_size && digit_value(input[at + digits]) < base)
            digits++;
        if (digits > 0 && digits <= NUMBER_MAX_DIGITS && !offer_number(finder, at, digits, base) &&
            base == 10 && at > 0 && input[at - 1] == '-')
            offer_number(finder, at - 1, digits + 1, base);
        at += digits;
    }
}

static void find_integer(struct finder *finder)
{
    const struct operand_search *search = finder->search;
    find_fields(finder, 0);

    /* A single byte is a character, and nearly every input has one of its neighbours. */
    bool is_wide = search->original.operand->size > 1;
    bool is_colorized = value_of(&search->original) != value_of(&search->colorized);
    if (is_wide) {
        find_numbers(finder, 10);
        find_numbers(finder, 16);
    }
    if (finder->places.count == 0 && (is_wide || is_colorized)) {
        find_fields(finder, 1);
        find_fields(finder, -1);
    }
}

/* Floating-point numbers */

static double float_of(const struct sighting *sighting)
{
    return float_read(sighting->operand->bytes, sighting->operand->size, false);
}

/* Rounding to zero or infinity does not count, since most doubles would. */
static bool holds_float(const struct sighting *sighting, const struct place *place)
{
    size_t width = sighting->operand->size;
    double field = float_read(sighting->input + place->at, place->size,
                              place->encoding == ENCODING_FLOAT_BIG_ENDIAN);
    return float_is_same(float_rounded(field, width), float_of(sighting)) &&
           (isnormal(float_of(sighting)) || float_is_same(field, float_of(sighting)));
}

static void find_float_fields(struct finder *finder, size_t size, enum encoding encoding)
{
    const struct operand_search *search = finder->search;
    struct place place = { .size = size, .encoding = encoding };
    for (; place.at + size <= search->input_size; place.at++)
        if (holds_float(&search->original, &place) && holds_float(&search->colorized, &place))
            offer(finder, place);
}

static void find_float_texts(struct finder *finder)
{
    const struct operand_search *search = finder->search;
    for (size_t at = 0; at < search->input_size;) {
        double original = 0;
        double colorized = 0;
        size_t size = float_parse(search->original.input + at, search->input_size - at, &original);
        if (size > 0 && float_parse(search->colorized.input + at, size, &colorized) > 0) {
            for (size_t width = sizeof(float); width <= sizeof(double); width *= 2) {
                enum encoding encoding =
                    width == sizeof(float) ? ENCODING_FLOAT_TEXT : ENCODING_DOUBLE_TEXT;
                if (float_rounded(original, width) == float_of(&search->original) &&
                    float_rounded(colorized, width) == float_of(&search->colorized) &&
                    width <= search->original.operand->size)
                    offer(finder, (struct place){ .at = at, .size = size, .encoding = encoding });
            }
        }
        at += MAX(size, 1);
    }
}

static void find_float(struct finder *finder)
{
    const struct operand_search *search = finder->search;
    size_t width = search->original.operand->size;
    if (!is_float_width(width) || search->colorized.operand->size != width)
        return;
    for (size_t size = sizeof(float); size <= sizeof(double); size *= 2) {
        find_float_fields(finder, size, ENCODING_FLOAT_LITTLE_ENDIAN);
        find_float_fields(finder, size, ENCODING_FLOAT_BIG_ENDIAN);
    }
    find_float_texts(finder);
}

/* Strings and blocks of memory */

static size_t matching_prefix(const struct sighting *sighting, size_t at, size_t limit)
{
    size_t size = 0;
    while (size < limit && size < sighting->operand->size &&
           sighting->input[at + size] == sighting->operand->bytes[size])
        size++;
    return size;
}

static void find_bytes(struct finder *finder)
{
    const struct operand_search *search = finder->search;
    enum encoding encoding = search->kind == COMPARISON_TEXT ? ENCODING_TEXT : ENCODING_MEMORY;
    size_t needed = MIN(search->original.operand->size, PREFIX_MIN_BYTES);
    for (size_t at = 0; needed > 0 && at < search->input_size; at++) {
        size_t room = search->input_size - at;
        size_t size = matching_prefix(&search->original, at, room);
        size = matching_prefix(&search->colorized, at, size);
        if (size >= MIN(needed, room))
            offer(finder, (struct place){ .at = at, .size = size, .encoding = encoding });
    }

    /* An empty text, or a buffer that was never filled, suggests that the input ended early. */
    if (needed == 0 || (finder->places.count == 0 && search->original.operand->bytes[0] == 0))
        offer(finder, (struct place){ .at = search->input_size, .encoding = encoding });
}

struct places places_find(const struct operand_search *search, struct rng *rng)
{
    struct finder finder = { .search = search, .rng = rng };
    if (comparison_is_of_integers(search->kind))
        find_integer(&finder);
    else if (comparison_is_of_floats(search->kind))
        find_float(&finder);
    else
        find_bytes(&finder);
    return finder.places;
}
