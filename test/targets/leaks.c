/* Leaks, or nearly does, as the input's first byte says. It is a plain program, or with LOOP an
 * __AFL_LOOP, or with HARNESS a libFuzzer harness. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __lsan_do_recoverable_leak_check(void);

/* Each sanitizer function returns what the macro of its name holds. */
#define BUILT_IN(name, text)                                                                       \
    const char *name(void);                                                                        \
    const char *name(void)                                                                         \
    {                                                                                              \
        return text;                                                                               \
    }
#ifdef ASAN_DEFAULTS
BUILT_IN(__asan_default_options, ASAN_DEFAULTS)
#endif
#ifdef LSAN_DEFAULTS
BUILT_IN(__lsan_default_options, LSAN_DEFAULTS)
#endif
#ifdef SUPPRESSIONS
BUILT_IN(__lsan_default_suppressions, SUPPRESSIONS)
#endif

static void *volatile block;
static void *volatile kept;
static void *volatile nothing;

/* Several, since a stale pointer may keep the last one reachable. */
__attribute__((noinline)) static void lose_blocks(void)
{
    for (int i = 0; i < 4; i++)
        block = malloc(32);
    block = NULL;
}

__attribute__((noinline)) static void lose_by_realloc(void)
{
    for (int i = 0; i < 4; i++)
        block = realloc(nothing, 32); // NOLINT(clang-analyzer-unix.Malloc): nothing is NULL
    block = NULL;
}

static void keep_block(void)
{
    void **link = malloc(sizeof *link);
    *link = kept;
    kept = link;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    switch (size ? data[0] : 0) {
    case 'L':
        lose_blocks();
        break;
    case 'R':
        lose_by_realloc();
        break;
    case 'k':
        keep_block();
        break;
#ifndef HARNESS /* which is fuzzed, and must have no other finding */
    case 'c':
        lose_blocks();
        _exit(__lsan_do_recoverable_leak_check() ? 23 : 0);
    case 'e':
        _exit(23);
#endif
    default:
        block = malloc(8);
        free(block);
    }
    return 0;
}

#ifndef HARNESS
static void run_input(void)
{
    uint8_t byte = 0;
    LLVMFuzzerTestOneInput(&byte, read(STDIN_FILENO, &byte, 1) == 1);
}

int main(void)
{
#ifdef LOOP
    while (__AFL_LOOP(1000))
#endif
        run_input();
    return 0;
}
#endif
