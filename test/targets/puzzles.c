/* Comparisons that random mutation does not get past. The argument names a puzzle, and the program
 * aborts if its standard input solves that one. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

static char input[4096];
static size_t input_size;

/* Not inlined, so that the optimiser cannot fold the decoding into the constant. */
__attribute__((noinline)) static uint64_t field(size_t at, size_t width, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | (uint8_t)input[big_endian ? at + i : at + width - 1 - i];
    return value;
}

static bool little_endian(void)
{
    return field(3, 8, false) == 0x8c1f5ad2e97b3641;
}

static bool big_endian(void)
{
    return field(3, 8, true) == 0x8c1f5ad2e97b3641;
}

static bool narrow(void)
{
    return field(5, 3, true) == 0xd2e97b;
}

static bool off_by_one(void)
{
    volatile uint32_t last = (uint32_t)field(4, 4, false) - 1;
    return last == 0x5ad2e97b;
}

static bool range(void)
{
    uint32_t value = (uint32_t)field(4, 4, false);
    return value > 0x5ad2e97b && value < 0x5ad2e97f;
}

static bool decimal(void)
{
    return strtol(input, NULL, 10) == -7391046285;
}

static bool hex(void)
{
    return strtoul(input, NULL, 16) == 0xd2e97b3641;
}

static bool cases(void)
{
    switch ((uint32_t)field(4, 4, false)) {
    case 0x5ad2e901:
        return getpid() == 0;
    case 0x1f5ad2e9:
        return getppid() == -1;
    case 0x5ad2e97b:
        return true;
    default:
        return false;
    }
}

static bool memory(void)
{
    return memcmp(input + 2, "\x89sig\0nature\xfe\r\n", 14) == 0;
}

/* The word must change its length while the text after it stays. */
static bool keyword(void)
{
    char *rest = strchr(input, ' ');
    if (!rest || strcmp(rest + 1, "and the rest") != 0)
        return false;
    *rest = '\0';
    return strcasecmp(input, "transubstantiate") == 0;
}

static bool substring(void)
{
    return strstr(input, "needle in a haystack") != NULL;
}

/* In a seed of zeros, only colouring tells which bytes are meant. */
static bool offset(void)
{
    return input_size > 3000 && field(2741, 8, false) == 0x8c1f5ad2e97b3641;
}

static bool checksum(void)
{
    uint32_t sum = 0x5ad2e97b;
    for (size_t i = 4; i < 16; i++)
        sum = sum * 31 + (uint8_t)input[i];
    return field(0, 4, true) == sum;
}

static bool chain(void)
{
    if (field(0, 4, true) != 0x8c1f5ad2 || strncmp(input + 4, "version=", 8) != 0)
        return false;
    return field(12, 4, false) == 0xe97b3641;
}

/* The operand is nowhere in the input, so only the dictionary can help. */
static bool token(void)
{
    static char word[11];
    for (size_t i = 0; i < 10; i++)
        word[i] = (char)(input[i] == 'x' ? 'y' : input[i]);
    return strcmp(word, "incantatio") == 0;
}

/* No operand is in the input, and the constant is of no use as a token. */
static bool scrambled(void)
{
    char plain[6];
    for (size_t i = 0; i < sizeof plain; i++)
        plain[i] = (char)(input[i] * 37 + 11);
    return memcmp(plain, "secret", sizeof plain) == 0;
}

static bool after_a_loop(void)
{
    for (size_t turn = 0; turn < 20000; turn++)
        if (field(turn % 16, 1, false) == 0xa7)
            return false;
    return big_endian();
}

bool str_equal_at_start(const char *text, const char *literal);

__attribute__((noinline)) bool str_equal_at_start(const char *text, const char *literal)
{
    return text[0] == literal[0];
}

/* Has no solution and no fault, but a probe that reads the text to its end crashes. */
static bool unterminated(void)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        return false;
    pages[page - 1] = 'a';
    return str_equal_at_start(pages + page - 1, "b");
}

static const struct puzzle {
    const char *name;
    bool (*is_solved)(void);
} puzzles[] = {
    { "little-endian", little_endian },
    { "big-endian", big_endian },
    { "narrow", narrow },
    { "off-by-one", off_by_one },
    { "range", range },
    { "decimal", decimal },
    { "hex", hex },
    { "cases", cases },
    { "memory", memory },
    { "keyword", keyword },
    { "substring", substring },
    { "offset", offset },
    { "checksum", checksum },
    { "chain", chain },
    { "token", token },
    { "scrambled", scrambled },
    { "after-a-loop", after_a_loop },
    { "unterminated", unterminated },
};

static void try_puzzle(const char *name)
{
    memset(input, 0, sizeof input);
    ssize_t size = read(STDIN_FILENO, input, sizeof input - 1);
    input_size = size > 0 ? (size_t)size : 0;
    for (size_t i = 0; i < sizeof puzzles / sizeof *puzzles; i++)
        if (strcmp(name, puzzles[i].name) == 0 && puzzles[i].is_solved())
            abort();
}

int main(int argc, char **argv)
{
#ifdef PERSISTENT
    while (__AFL_LOOP(1000))
#endif
        try_puzzle(argc > 1 ? argv[1] : "");
    return 0;
}
