/* Recursions that only the right kind of growth makes deep. The argument names one, and the program
 * aborts if its standard input nests that one deeply enough. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEP = 1000 };

static char input[1 << 16];
static size_t input_size;

/* Gives each level a frame, and keeps the call from becoming a loop. */
#define ENTER_LEVEL(depth)                                                                         \
    volatile char frame[128];                                                                      \
    frame[0] = 0;                                                                                  \
    if ((depth) == DEEP)                                                                           \
    abort()

/* NOLINTBEGIN(misc-no-recursion): the faults to be found */

/* A level takes a keyword and further tokens. */
static int conditions(const char *text, size_t depth)
{
    ENTER_LEVEL(depth);
    if (strncmp(text, "if ", 3) != 0 || !text[3] || strncmp(text + 4, " then ", 6) != 0)
        return 0;
    return conditions(text + 10, depth + 1) + frame[0];
}

/* A level counts only if it is closed as well. */
static int brackets(const char *first, const char *last, size_t depth)
{
    ENTER_LEVEL(depth);
    if (first >= last || *first != '[' || *last != ']')
        return 0;
    return brackets(first + 1, last - 1, depth + 1) + frame[0];
}

/* A list such as ",a,b,c", which ends at a name that comes twice in a row. */
static int names(const char *text, size_t depth)
{
    ENTER_LEVEL(depth);
    if (*text != ',')
        return 0;
    const char *next = text + 1 + strcspn(text + 1, ",");
    if (strncmp(text, next, (size_t)(next - text) + 1) == 0)
        return 0;
    return names(next, depth + 1) + frame[0];
}

static int stars(const char *text, const char *end, size_t depth)
{
    ENTER_LEVEL(depth);
    if (text == end || *text != '*')
        return 0;
    return stars(text + 1, end, depth + 1) + frame[0];
}

/* NOLINTEND(misc-no-recursion) */

/* The file begins with the offset of its last eight bytes. Those give the offset and the length of
 * a part that ends just before them. */
static int part_of_a_file(void)
{
    uint32_t table_at = 0;
    uint32_t part[2] = { 0 };
    memcpy(&table_at, input, sizeof table_at);
    if (table_at + sizeof part != input_size)
        return 0;
    memcpy(part, input + table_at, sizeof part);
    if ((size_t)part[0] + part[1] != table_at)
        return 0;
    return stars(input + part[0], input + table_at, 0);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    input_size = fread(input, 1, sizeof input - 1, stdin);
    if (input_size == 0)
        return 0;
    if (strcmp(name, "keyword") == 0)
        return conditions(input, 0);
    if (strcmp(name, "brackets") == 0)
        return brackets(input, input + input_size - 1, 0);
    if (strcmp(name, "names") == 0)
        return names(input, 0);
    return part_of_a_file();
}
