#include "tools/blockers/wording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/words.h"

#define NAMED_CASES 6u

/* Further from 0, a number is more likely a pattern of bits or characters than an amount. */
#define DECIMAL_MAX 9999

char *word_place(const struct blockers *blockers, uint32_t place)
{
    const struct node *node = &blockers->graph.nodes[place];
    size_t skipped = starts_with(node->file, blockers->root) ? strlen(blockers->root) : 0;
    return node->line ? text_format("%s:%u", node->file + skipped, node->line)
                      : text_copy(node->file + skipped);
}

static bool is_printable(uint64_t value)
{
    return value >= ' ' && value <= '~';
}

char *word_bytes(const void *bytes, size_t size)
{
    struct text_buffer text = { 0 };
    text_append(&text, "\"");
    for (const uint8_t *byte = bytes; size-- > 0; byte++) {
        if (!is_printable(*byte))
            text_append(&text, "\\x%02x", *byte);
        else
            text_append(&text, "%s%c", *byte == '"' || *byte == '\\' ? "\\" : "", *byte);
    }
    text_append(&text, "\"");
    return text.text;
}

static struct words word_number(uint64_t value, unsigned bits)
{
    uint64_t negated = -value & (bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX);
    if (bits >= 32 && value > 0 && negated <= DECIMAL_MAX)
        return words_format("-%" PRIu64, negated);
    if (is_printable(value))
        return words_format("%" PRIu64 " ('%c')", value, (int)value);
    return words_format(value <= DECIMAL_MAX ? "%" PRIu64 : "0x%" PRIx64, value);
}

static struct words word_range(const struct way *way)
{
    uint64_t mask = way_mask(way);
    uint64_t below = (way->low - 1) & mask;
    uint64_t above = (way->high + 1) & mask;
    uint64_t least_signed = mask / 2 + 1;
    if (way->low == way->high && (way->bits > 1 || way->low == 0))
        return words_format("== %s", word_number(way->low, way->bits).text);
    if (below == above)
        return words_format("!= %s", word_number(below, way->bits).text);
    if (above == 0 || above == least_signed)
        return words_format("> %s", word_number(below, way->bits).text);
    if (way->low == 0 || way->low == least_signed)
        return words_format("< %s", word_number(above, way->bits).text);
    bool wraps = way->low > way->high;
    return words_format("%s %s to %s", wraps ? "outside" : "from",
                        word_number(wraps ? above : way->low, way->bits).text,
                        word_number(wraps ? below : way->high, way->bits).text);
}

char *word_need(const struct graph *graph, const struct way *way)
{
    static const char *const phrases[RELATION_COUNT] = {
        [RELATION_NULL] = "== NULL",
        [RELATION_NOT_NULL] = "!= NULL",
        [RELATION_NO_CASE] = "that is none of the cases",
        [RELATION_EQUAL] = "equal to another",
        [RELATION_UNEQUAL] = "unequal to another",
        [RELATION_LESS] = "less than another",
        [RELATION_AT_MOST] = "at most another",
        [RELATION_GREATER] = "greater than another",
        [RELATION_AT_LEAST] = "at least another",
    };
    if (way->relation == RELATION_OTHER)
        return text_copy("the other outcome");
    struct text_buffer text = { 0 };
    text_append(&text, "%s %s", *way->subject ? way->subject : "a value",
                way->relation == RELATION_WITHIN ? word_range(way).text : phrases[way->relation]);
    size_t cases = 1;
    for (const struct way *next = way + 1;
         next < graph->ways + graph->way_count && next->from == way->from; next++)
        if (next->to == way->to && next->relation == RELATION_WITHIN && cases++ < NAMED_CASES)
            text_append(&text, " or %s", word_number(next->low, next->bits).text);
    if (cases > NAMED_CASES)
        text_append(&text, " or %zu more", cases - NAMED_CASES);
    if (*way->literal) {
        char *literal = word_bytes(way->literal, strlen(way->literal));
        text_append(&text, " for %s", literal);
        free(literal);
    }
    return text.text;
}

static void append_operand(struct text_buffer *text, const struct operand *operand, uint8_t kind)
{
    if (comparison_is_of_integers(kind)) {
        text_append(text, "%s", word_number(operand_number(operand), 8u * operand->size).text);
    } else if (comparison_is_of_floats(kind)) {
        text_append(text, "%g", operand_real(operand));
    } else {
        char *bytes = word_bytes(operand->bytes, operand->size);
        text_append(text, "%s", bytes);
        free(bytes);
    }
}

/* Where a way refuses only one value, that needs no log. */
static char *word_unlogged(const struct way *way)
{
    uint64_t above = (way->high + 1) & way_mask(way);
    if (way->relation == RELATION_NOT_NULL)
        return text_copy("always NULL");
    if (way->relation == RELATION_NULL)
        return text_copy("never NULL");
    if (way->relation == RELATION_WITHIN && above == ((way->low - 1) & way_mask(way)))
        return text_format("always %s", word_number(above, way->bits).text);
    if (way->relation == RELATION_WITHIN && way->low == way->high)
        return text_format("never %s", word_number(way->low, way->bits).text);
    return text_copy("unknown, as the build does not log this comparison");
}

char *word_values(const struct blocker *blocker)
{
    const struct values *values = &blocker->values;
    if (values->count == 0)
        return word_unlogged(blocker->way);
    struct text_buffer text = { 0 };
    for (size_t i = 0; i < values->count; i++) {
        const struct operand_pair *pair = &values->nearest[i].pair;
        text_append(&text, "%s", i > 0 ? ", " : values->count == 1 ? "always " : "");
        append_operand(&text, &pair->left, pair->kind);
        if (pair->kind == COMPARISON_CONSTANT)
            continue;
        text_append(&text, " against ");
        append_operand(&text, &pair->right, pair->kind);
    }
    return text.text;
}
