#include "tools/blockers/values.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"

uint64_t operand_number(const struct operand *operand)
{
    uint64_t number = 0;
    for (size_t i = MIN(operand->size, sizeof number); i-- > 0;)
        number = number << 8 | operand->bytes[i];
    return number;
}

double operand_real(const struct operand *operand)
{
    float narrow;
    double wide;
    memcpy(&narrow, operand->bytes, sizeof narrow);
    memcpy(&wide, operand->bytes, sizeof wide);
    return operand->size == sizeof narrow ? narrow : wide;
}

uint64_t way_mask(const struct way *way)
{
    return way->bits < 64 ? (UINT64_C(1) << way->bits) - 1 : UINT64_MAX;
}

bool way_accepts(const struct way *way, uint64_t value)
{
    return ((value - way->low) & way_mask(way)) <= ((way->high - way->low) & way_mask(way));
}

/* Of bytes, how many are left after those that match. */
static double distance_of(const struct way *way, const struct operand_pair *pair)
{
    uint64_t left = operand_number(&pair->left);
    uint64_t right = operand_number(&pair->right);
    if (pair->kind == COMPARISON_CONSTANT && way->relation == RELATION_WITHIN)
        return (double)MIN((way->low - left) & way_mask(way), (left - way->high) & way_mask(way));
    if (pair->kind == COMPARISON_CONSTANT)
        return 0;
    if (pair->kind == COMPARISON_INTEGERS)
        return (double)(MAX(left, right) - MIN(left, right));
    if (comparison_is_of_floats(pair->kind))
        return fmin(fabs(operand_real(&pair->left) - operand_real(&pair->right)), HUGE_VAL);
    size_t matched = 0;
    while (matched < MIN(pair->left.size, pair->right.size) &&
           pair->left.bytes[matched] == pair->right.bytes[matched])
        matched++;
    return (double)(OPERAND_MAX_BYTES - matched);
}

/* The constants of a site may be those of other branches on the same value. */
static uint64_t hash_of(const struct operand_pair *pair)
{
    uint64_t hash = hash_bytes(pair->left.bytes, pair->left.size);
    if (pair->kind != COMPARISON_CONSTANT)
        hash += 3 * hash_bytes(pair->right.bytes, pair->right.size);
    return hash | 1;
}

bool values_repeat(const struct operand_pair *before, const struct operand_pair *pair)
{
    return pair->kind == COMPARISON_CONSTANT && before->site == pair->site &&
           before->turn == pair->turn;
}

static void keep_if_near(struct values *values, struct near_value value)
{
    for (size_t i = 0; i < values->count; i++)
        if (hash_of(&values->nearest[i].pair) == hash_of(&value.pair))
            return;
    for (size_t i = 0; i < values->count; i++) {
        if (value.distance >= values->nearest[i].distance)
            continue;
        struct near_value displaced = values->nearest[i];
        values->nearest[i] = value;
        value = displaced;
    }
    if (values->count < NEAREST_VALUES)
        values->nearest[values->count++] = value;
}

void values_add(struct values *values, const struct way *way, const struct operand_pair *pair)
{
    if (pair->site + 1 != way->site)
        return;
    uint64_t hash = hash_of(pair);
    struct fingerprint *current = &values->current;
    current->least = current->least ? MIN(current->least, hash) : hash;
    current->greatest = MAX(current->greatest, hash);

    /* A value is logged ahead of all its tests, so one that would pass went another way. */
    if (pair->kind != COMPARISON_CONSTANT || way->relation != RELATION_WITHIN ||
        !way_accepts(way, operand_number(&pair->left)))
        keep_if_near(values, (struct near_value){ *pair, distance_of(way, pair) });
}

struct fingerprint values_end_run(struct values *values)
{
    struct fingerprint last = values->current;
    if (!last.least)
        return last;
    if (values->runs++ == 0)
        values->first = last;
    values->differ |= fingerprints_differ(last, values->first);
    values->current = (struct fingerprint){ 0 };
    return last;
}
