/* One small obstacle or fault per mode: stages_bugs MODE [FILE]. Reads standard input without a
 * file. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned char input[1 << 20];
static size_t size;
static volatile unsigned sink;

/* A branch for each letter, so that coverage leads the way. */
static int begins_with(int first, int second, int third)
{
    if (size < 3 || input[0] != first)
        return 0;
    sink++;
    if (input[1] != second)
        return 0;
    sink++;
    return input[2] == third;
}

static void abort_on_bug(void)
{
    if (begins_with('B', 'U', 'G'))
        abort();
}

static void overflow_heap(void)
{
    volatile char *block = malloc(8);
    if (block && size > 1 && input[0] == 'H')
        block[input[1] % 16] = 1;
    free((void *)block);
}

static void hang(void)
{
    while (size > 0 && input[0] == 'Z')
        sink++;
}

static void be_slow(void)
{
    if (size > 0 && input[0] == 'Z')
        usleep(100 * 1000);
}

static void crash_late(void)
{
    be_slow();
    if (size > 0 && input[0] == 'Z')
        abort();
}

/* NOLINTNEXTLINE(misc-no-recursion): the fault to be found */
__attribute__((noinline)) static size_t descend(size_t at, size_t limit)
{
    volatile char frame[256];
    frame[at % sizeof frame] = 1;
    size_t end = at < limit && input[at] == '(' ? descend(at + 1, limit) : at;
    return end + (size_t)frame[at % sizeof frame];
}

static void recurse(void)
{
    sink = (unsigned)descend(0, size);
}

/* Many paths, and something for every objective, but no fault. */
static void branch(void)
{
    for (size_t i = 0; i + 4 <= size && i < 64; i++) {
        uint32_t word = 0;
        memcpy(&word, input + i, sizeof word);
        if (word == 0x6b63616d)
            sink += 7;
        else if (input[i] == '(')
            sink += (unsigned)descend(i, size < 512 ? size : 512) % 2;
        else if (input[i] >= '0' && input[i] <= '9')
            sink *= 3;
        else if (input[i] > 0xf0)
            puts("high");
    }
}

/* Fast until the way in is found, and much slower from then on. */
static void slow_down(void)
{
    if (!begins_with('B', 'U', 'G'))
        return;
    for (unsigned turn = 0; turn < 20000; turn++)
        sink += turn;
    branch();
}

#define EDGE(n)     (hash == (n) ? (void)(sink += (n)) : (void)0)
#define EDGES_4(n)  (EDGE(n), EDGE((n) + 1), EDGE((n) + 2), EDGE((n) + 3))
#define EDGES_16(n) (EDGES_4(n), EDGES_4((n) + 4), EDGES_4((n) + 8), EDGES_4((n) + 12))
#define EDGES_64(n) (EDGES_16(n), EDGES_16((n) + 16), EDGES_16((n) + 32), EDGES_16((n) + 48))

/* Edges that any mutant may reach by chance, and too many for one stage to use up. */
static void scatter(void)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash * 31 + input[i]) % 2039;
    EDGES_64(1);
    EDGES_64(65);
}

/* One first letter makes a run a hundred times as slow. */
static void be_slow_after_s(void)
{
    for (unsigned turn = 0; size > 0 && input[0] == 'S' && turn < 200000; turn++)
        sink += turn;
    sink += (unsigned)begins_with('B', 'U', 'G');
}

/* Nothing leads the way to this word: only a hash of it is compared. */
static void want_password(void)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < 8 && i < size; i++)
        hash = hash * 31 + input[i];
    volatile uint32_t wanted = 0;
    for (const char *letter = "sesame42"; *letter; letter++)
        wanted = wanted * 31 + (unsigned char)*letter;
    volatile float distance = (float)(hash ^ wanted);
    if (distance < 0.5F)
        abort();
}

static void branch_and_abort(void)
{
    if (size > 0 && input[0] == '!') {
        branch();
        abort();
    }
}

static void vary(void)
{
    unsigned char luck[8] = { 0 };
    if (getentropy(luck, sizeof luck) != 0)
        return;
    for (unsigned turn = luck[0] % 8 ? 1U << luck[1] % 8 : 0; turn > 0; turn--)
        sink += turn;
}

static void always_abort(void)
{
    fputs("this program is broken\n", stderr);
    abort();
}

static const struct {
    const char *name;
    void (*run)(void);
} modes[] = {
    { "abort", abort_on_bug },     { "heap", overflow_heap },       { "hang", hang },
    { "slow", be_slow },           { "late", crash_late },          { "recurse", recurse },
    { "branch", branch },          { "slow-down", slow_down },      { "tar-pit", be_slow_after_s },
    { "password", want_password }, { "explore", branch_and_abort }, { "vary", vary },
    { "broken", always_abort },    { "scatter", scatter },
};

int main(int argc, char **argv)
{
    FILE *file = argc > 2 ? fopen(argv[2], "rb") : stdin;
    if (argc < 2 || !file)
        return 2;
    size = fread(input, 1, sizeof input, file);
    fclose(file);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    return 0;
}
