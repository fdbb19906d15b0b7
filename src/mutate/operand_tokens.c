#include "mutate/operand_tokens.h"

#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "config.h"
#include "mutate/integers.h"

/* An integer joins the dictionary if this many of its bytes are neither 00 nor ff. Others are
 * mostly limits and masks. */
#define MAGIC_MIN_BYTES 3u

static bool is_first_time(struct hash_set *known, const void *bytes, size_t size)
{
    uint64_t hash = hash_bytes(bytes, size);
    if (hash_set_has(known, hash))
        return false;
    hash_set_add(known, hash);
    return true;
}

static bool is_magic(const struct operand *number)
{
    unsigned telling = 0;
    for (size_t i = 0; i < number->size; i++)
        telling += number->bytes[i] != 0 && number->bytes[i] != UINT8_MAX;
    return telling >= MAGIC_MIN_BYTES;
}

static void learn_number(struct dictionary *dictionary, struct hash_set *known,
                         const struct operand *number)
{
    if (!is_magic(number) || !is_first_time(known, number->bytes, number->size))
        return;
    uint64_t value = integer_read(number->bytes, number->size, false);
    uint8_t record[1 + sizeof value] = { value > UINT32_MAX ? number->size : MIN(number->size, 4) };
    for (int big_endian = 0; big_endian <= 1; big_endian++) {
        integer_write(record + 1, record[0], big_endian, value);
        dictionary_add_constants(dictionary, record, 1u + record[0]);
    }
}

static bool is_in_input(const struct operand *operand, const struct input *input)
{
    return memmem(input->bytes, input->size, operand->bytes, operand->size) != NULL;
}

/* The program's own string is the one that the input lacks. If it lacks both, one is made from the
 * input and would be new each time, so the site gives one token: by custom its right operand. */
static void learn_string(struct dictionary *dictionary, struct hash_set *known,
                         const struct operand_pair *pair, const struct input *input)
{
    bool has_left = is_in_input(&pair->left, input);
    bool has_right = is_in_input(&pair->right, input);
    if (has_left == has_right && !is_first_time(known, &pair->site, sizeof pair->site))
        return;
    const struct operand *string = has_right ? &pair->left : &pair->right;
    if (is_first_time(known, string->bytes, string->size))
        dictionary_learn(dictionary, string->bytes, string->size);
}

void dictionary_learn_operands(struct dictionary *dictionary, struct hash_set *known,
                               struct comparisons log, const struct input *input)
{
    size_t searches_left = MAX(SEARCH_MAX_BYTES / (input->size + 1), SEARCH_MIN_COUNT);
    for (const struct operand_pair *pair = log.items; pair < log.items + log.count; pair++) {
        if (pair->kind == COMPARISON_CONSTANT) {
            learn_number(dictionary, known, &pair->right);
        } else if ((pair->kind == COMPARISON_MEMORY || pair->kind == COMPARISON_TEXT) &&
                   searches_left > 0) {
            learn_string(dictionary, known, pair, input);
            searches_left--;
        }
    }
}
