/* Operators that know about numbers, words and punctuation in text. In binary data they mostly
 * decline, so their share goes to the others. */
#include "mutate/integers.h"
#include "mutate/operators.h"

/* How far an operator looks for a number or a word, and the longest that it takes. */
#define REACH_BYTES 48

/* A sign and the digits of any 64-bit number. */
#define NUMBER_MAX_CHARS 21

struct span {
    size_t at;
    size_t length;
};

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_in_word(uint8_t byte)
{
    return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_';
}

static bool is_text(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
}

/* The run of such bytes around the position or next after it. Its length is 0 if none is near. */
static inline struct span find_run(const uint8_t *bytes, size_t size, size_t at,
                                   bool (*belongs)(uint8_t))
{
    size_t reach = MIN(size, at + REACH_BYTES);
    while (at < reach && !belongs(bytes[at]))
        at++;
    if (at == reach)
        return (struct span){ 0 };

    size_t start = at;
    while (start > 0 && at - start < REACH_BYTES / 2 && belongs(bytes[start - 1]))
        start--;
    size_t end = at;
    while (end < size && end - start < REACH_BYTES && belongs(bytes[end]))
        end++;
    return (struct span){ start, end - start };
}

/* The text lies outside the input. */
static bool replace(struct input *input, struct span old, const uint8_t *text, size_t length,
                    const struct mutator *mutator)
{
    if (length > old.length + room_to_grow(input, mutator) ||
        old.length > length + room_to_shrink(input, mutator))
        return false;
    if (length == old.length && memcmp(input->bytes + old.at, text, length) == 0)
        return false;
    memcpy(resize_block(input, old.at, old.length, length), text, length);
    return true;
}

static uint64_t draw_other_number(uint64_t number, struct rng *rng)
{
    switch (rng_below(rng, 8)) {
    case 0:
        return number + draw_magnitude(rng, MUTATE_STEP_MAX);
    case 1:
        return number - draw_magnitude(rng, MUTATE_STEP_MAX);
    case 2:
        return number * 2;
    case 3:
        return number / 2;
    case 4:
        return -number;
    case 5:
        return draw_magnitude(rng, UINT64_MAX);
    default:
        return (uint64_t)boundary_values[rng_below(rng, boundary_count(sizeof number))];
    }
}

/* Writes the number, as a signed one, so that it ends at end. Returns its start. */
static uint8_t *format_number(uint64_t number, uint8_t *end)
{
    bool negative = number > INT64_MAX;
    uint64_t rest = negative ? -number : number;
    do {
        *--end = (uint8_t)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (negative)
        *--end = '-';
    return end;
}

bool change_number(struct input *input, size_t at, const struct mutator *mutator)
{
    struct span old = find_run(input->bytes, input->size, at, is_digit);
    if (old.length == 0)
        return false;
    uint64_t number = 0;
    for (size_t i = 0; i < old.length; i++)
        number = number * 10 + (uint64_t)(input->bytes[old.at + i] - '0');
    if (old.at > 0 && input->bytes[old.at - 1] == '-') {
        old = (struct span){ old.at - 1, old.length + 1 };
        number = -number;
    }

    uint8_t buffer[NUMBER_MAX_CHARS];
    uint8_t *end = buffer + sizeof buffer;
    uint8_t *text = format_number(draw_other_number(number, mutator->rng), end);
    return replace(input, old, text, (size_t)(end - text), mutator);
}

/* Puts a token, or a word of the splice source or the input, in place of a whole word. An insertion
 * or an overwrite does that only when position and length both happen to be right. */
bool replace_word(struct input *input, size_t at, const struct mutator *mutator)
{
    struct rng *rng = mutator->rng;
    if (input->size == 0 || !is_text(input->bytes[fit(input, at, 1)]))
        return false;
    struct span old = find_run(input->bytes, input->size, at, is_in_word);
    if (old.length == 0)
        return false;

    const struct token *token =
        rng_below(rng, 2) ? dictionary_draw(mutator->dictionary, rng) : NULL;
    if (token)
        return replace(input, old, token->bytes, token->size, mutator);

    bool from_source = mutator->source_size > 0 && rng_below(rng, 2);
    const uint8_t *source = from_source ? mutator->source : input->bytes;
    size_t source_size = from_source ? mutator->source_size : input->size;
    struct span word = find_run(source, source_size, rng_below(rng, source_size), is_in_word);
    uint8_t text[REACH_BYTES];
    memcpy(text, source + word.at, word.length);
    return word.length > 0 && replace(input, old, text, word.length, mutator);
}

/* Inserts or overwrites one printable character. Half of them are punctuation, which is what most
 * text formats branch on. */
bool set_character(struct input *input, size_t at, const struct mutator *mutator)
{
    static const uint8_t punctuation[] = "\t\n\r !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
    struct rng *rng = mutator->rng;
    if (input->size > 0 && !is_text(input->bytes[fit(input, at, 1)]))
        return false;
    uint8_t character = rng_below(rng, 2) ? punctuation[rng_below(rng, sizeof punctuation - 1)]
                                          : (uint8_t)(' ' + rng_below(rng, '~' - ' ' + 1));
    struct span old = { at, at < input->size ? rng_below(rng, 2) : 0 };
    return replace(input, old, &character, 1, mutator);
}
