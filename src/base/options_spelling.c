#include "base/options_spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/numbers.h"

/* A name is suggested if it is one edit from what was typed, and one more for every so many
 * letters. Beyond three edits, one AFL variable turns into another. */
#define SPELLING_LETTERS_PER_EDIT 6
#define SPELLING_MAX_EDITS        3

static bool same_letter(char a, char b)
{
    if (a == '-' || a == '_')
        return b == '-' || b == '_';
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[SPELLING_MAX_LENGTH][SPELLING_MAX_LENGTH];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (unsigned char)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            int replaced = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, replaced);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

struct spelling spelling_start(const char *typed)
{
    size_t edits = MIN(1 + strlen(typed) / SPELLING_LETTERS_PER_EDIT, SPELLING_MAX_EDITS);
    return (struct spelling){ .typed = typed, .distance = edits + 1 };
}

void spelling_consider(struct spelling *spelling, const char *name)
{
    if (!name)
        return;
    size_t typed_length = strlen(spelling->typed);
    size_t name_length = strlen(name);
    if (MAX(typed_length, name_length) >= SPELLING_MAX_LENGTH)
        return;
    size_t distance = edit_distance(spelling->typed, typed_length, name, name_length);
    if (distance < spelling->distance) {
        spelling->best = name;
        spelling->distance = distance;
    }
}
