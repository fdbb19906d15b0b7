/* Reads a file or standard input. Each of a, b and c has an edge of its own, "(" recurses, and
 * the start is compared with a keyword. BOOM, HANG, EXIT and TALK do what they say. With ? in the
 * input, one hit count is left to chance. With -DLOOP it is a persistent harness whose first
 * input takes an edge that no later one does. */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static volatile unsigned tally[6];

__attribute__((noinline)) static unsigned descend(size_t depth)
{
    volatile char frame[256];
    frame[0] = (char)depth;
    unsigned below = depth > 0 ? descend(depth - 1) : 0;
    return below + (unsigned)frame[0];
}

static void count_letters(const char *input, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (input[i] == 'a')
            tally[0]++;
        if (input[i] == 'b')
            tally[1]++;
        if (input[i] == 'c')
            tally[2]++;
    }
}

static void toss_a_coin(void)
{
    unsigned char coins[8];
    if (getrandom(coins, sizeof coins, 0) < 0)
        return;
    for (unsigned turns = 1u << (coins[0] & 7); turns > 0; turns--)
        tally[3]++;
}

static int handle(int file)
{
    static char input[1 << 16];
    ssize_t size = read(file, input, sizeof input - 1);
    input[size > 0 ? size : 0] = '\0';

    if (strstr(input, "BOOM"))
        abort();
    if (strstr(input, "HANG"))
        pause();
    if (strstr(input, "TALK"))
        puts("the target talks");
    if (strchr(input, '?'))
        toss_a_coin();
    if (strcmp(input, "KEYWORDS") == 0)
        tally[4]++;
    count_letters(input, strlen(input));
    descend(strspn(input, "("));
    return strstr(input, "EXIT") ? 3 : 0;
}

int main(int argc, char **argv)
{
#ifdef LOOP
    while (__AFL_LOOP(1000)) {
        if (tally[5] == 0)
            tally[5] = 1;
        handle(STDIN_FILENO);
    }
    return 0;
#endif
    return handle(argc > 1 ? open(argv[1], O_RDONLY) : STDIN_FILENO);
}
