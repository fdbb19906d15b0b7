/* One small parser in each shape that AFL's compilers know: plain, or with -DPERSISTENT,
 * -DDEFERRED, -DSHARED_MEMORY or -DLIBFUZZER. "Hi" and "Ho" take paths of their own, "H!" aborts,
 * and so does a long keyword. -DWIDE adds more edges than AFL's map holds. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned sink;

#ifdef WIDE
/* clang-format off */
#define TEN_CASES(n) \
    case n##0: sink = 0; break; case n##1: sink = 1; break; case n##2: sink = 2; break; \
    case n##3: sink = 3; break; case n##4: sink = 4; break; case n##5: sink = 5; break; \
    case n##6: sink = 6; break; case n##7: sink = 7; break; case n##8: sink = 8; break; \
    case n##9: sink = 9; break;
#define FUNCTION(n) void wide##n(int number); void wide##n(int number) { switch (number) { \
    TEN_CASES(10) TEN_CASES(11) TEN_CASES(12) TEN_CASES(13) TEN_CASES(14) \
    TEN_CASES(15) TEN_CASES(16) TEN_CASES(17) TEN_CASES(18) TEN_CASES(19) default: break; } }
#define TEN_FUNCTIONS(n) \
    FUNCTION(n##0) FUNCTION(n##1) FUNCTION(n##2) FUNCTION(n##3) FUNCTION(n##4) \
    FUNCTION(n##5) FUNCTION(n##6) FUNCTION(n##7) FUNCTION(n##8) FUNCTION(n##9)
#define HUNDRED_FUNCTIONS(n) \
    TEN_FUNCTIONS(n##0) TEN_FUNCTIONS(n##1) TEN_FUNCTIONS(n##2) TEN_FUNCTIONS(n##3) \
    TEN_FUNCTIONS(n##4) TEN_FUNCTIONS(n##5) TEN_FUNCTIONS(n##6) TEN_FUNCTIONS(n##7) \
    TEN_FUNCTIONS(n##8) TEN_FUNCTIONS(n##9)
HUNDRED_FUNCTIONS(1) HUNDRED_FUNCTIONS(2) HUNDRED_FUNCTIONS(3) HUNDRED_FUNCTIONS(4)
HUNDRED_FUNCTIONS(5) HUNDRED_FUNCTIONS(6) HUNDRED_FUNCTIONS(7)
/* clang-format on */
#endif

        int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
#ifdef WIDE
    wide100(100);
    wide799(199);
#endif
    if (size >= 14 && memcmp(input, "open, sesame!!", 14) == 0)
        abort();
    if (size < 2 || input[0] != 'H')
        return 0;
    if (input[1] == 'i')
        sink = 1;
    if (input[1] == 'o')
        sink = 2;
    if (input[1] == '!')
        abort();
    return 0;
}

#if defined(SHARED_MEMORY)

__AFL_FUZZ_INIT()

int main(void)
{
    __AFL_INIT();
    const uint8_t *input = __AFL_FUZZ_TESTCASE_BUF;
    while (__AFL_LOOP(100))
        LLVMFuzzerTestOneInput(input, __AFL_FUZZ_TESTCASE_LEN);
    return 0;
}

#elif !defined(LIBFUZZER)

static void parse_stdin(void)
{
    uint8_t input[256];
    ssize_t size = read(STDIN_FILENO, input, sizeof input);
    LLVMFuzzerTestOneInput(input, size > 0 ? (size_t)size : 0);
}

int main(void)
{
#ifdef DEFERRED
    __AFL_INIT();
#endif
#ifdef PERSISTENT
    while (__AFL_LOOP(100))
#endif
        parse_stdin();
    return 0;
}

#endif
