/* Two heap overflows that stay within malloc's slack, so that only a sanitizer sees them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With -DHAS_NAMES=0, only the overflow in look_up can be reached. */
#ifndef HAS_NAMES
#define HAS_NAMES 1
#endif

static uint8_t input[4096];
static volatile uint8_t sink;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-core.uninitialized.Assign) */

/* Behind a new edge. */
__attribute__((noinline)) static void copy_name(const uint8_t *record)
{
    char *name = malloc(10);
    memcpy(name, record, 11 + sink);
    sink = name[0] == 1 && name[1] == 1;
    free(name);
}

/* With the same trace as a harmless run: only the value differs. */
__attribute__((noinline)) static void look_up(uint8_t index)
{
    uint8_t *volatile table = calloc(250, 1); /* or the optimiser knows what it holds */
    sink = table[index] == 1 && index == 0;
    free(table);
}

/* NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-core.uninitialized.Assign) */

int main(int argc, char **argv)
{
    FILE *file = fopen(argv[argc - 1], "r");
    size_t size = fread(input, 1, sizeof input - 16, file);
    fclose(file);
    for (size_t at = 0; at + 2 <= size; at += 2) {
        if (HAS_NAMES && memcmp(input + at, "NAME", 4) == 0)
            copy_name(input + at);
        else if (input[at] == 'i')
            look_up(input[at + 1]);
    }
    return 0;
}
