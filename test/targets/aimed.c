/* Many commands that are equally rewarding. One crashes on one argument in 16. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static uint8_t input[16];
static volatile unsigned sink;

static void weigh(void)
{
    uint32_t hash = 0;
    for (size_t i = 1; i < sizeof input; i++)
        hash = (hash ^ hash >> 15 ^ input[i]) * 0x9e3779b1u;
    sink = hash; /* rare */
    sink = 1000 / (hash >> 28 ^ 5);
}

#define COMMAND(n)                                                                                 \
    if (input[0] == (n))                                                                           \
        sink = sink * (n) + 1;
#define FOUR(n)    COMMAND(n) COMMAND((n) + 1) COMMAND((n) + 2) COMMAND((n) + 3)
#define SIXTEEN(n) FOUR(n) FOUR((n) + 4) FOUR((n) + 8) FOUR((n) + 12)

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        abort(); /* never */

    /* no code */
    if (read(STDIN_FILENO, input, sizeof input) < 0) /* always */
        return 1;
    SIXTEEN(0) SIXTEEN(16) SIXTEEN(32) SIXTEEN(48);
    if (input[0] == 'w')
        weigh();
    return 0;
}
