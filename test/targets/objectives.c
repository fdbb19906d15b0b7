/* A bug for each of the heap objective, the work objective and one of the program's own, chosen by
 * the argument. Each needs most of the input's bytes to be right, which coverage does not notice.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mobfuzz.h>

#define INPUT_BYTES 48

static uint8_t input[INPUT_BYTES];
static void *volatile kept;
static volatile unsigned sink;

/* Without a branch, so that only the objective can tell one input from another. */
static unsigned count_fitting_bytes(void)
{
    unsigned count = 0;
    for (unsigned i = 0; i < INPUT_BYTES; i++)
        count += 1u & (input[i] ^ i) >> 7 & (input[i] ^ i) >> 1 & input[i];
    return count;
}

/* Each fitting byte makes the table a fifth larger. */
static uint64_t size_for_input(void)
{
    static uint64_t sizes[INPUT_BYTES + 1] = { 1000 };
    for (unsigned i = 0; i < INPUT_BYTES; i++)
        sizes[i + 1] = sizes[i] + sizes[i] / 5;
    return sizes[count_fitting_bytes()];
}

static void fill_table(void)
{
    size_t size = size_for_input();
    kept = strdup("a block from the C library counts too");
    char *table = realloc(malloc(1), size);
    kept = table;
    free(table);
    if (size > 1000000)
        abort();
}

static void search_table(void)
{
    uint64_t steps = size_for_input();
    for (uint64_t step = 0; step < steps; step++)
        sink++;
    if (steps > 1000000)
        abort();
}

static void fill_queue(void)
{
    unsigned length = count_fitting_bytes();
    MOBFUZZ_MAXIMIZE("queue_len", length);
    MOBFUZZ_MAXIMIZE("negative", -1 - (int)length);
    if (length > 38)
        abort();
}

int main(int argc, char **argv)
{
    if (argc < 2 || fread(input, 1, sizeof input, stdin) == 0)
        return 1;
    if (argv[1][0] == 'h')
        fill_table();
    else if (argv[1][0] == 'w')
        search_table();
    else
        fill_queue();
    return 0;
}
