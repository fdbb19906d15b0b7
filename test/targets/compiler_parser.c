/* One recursion and one comparison, both driven by standard input. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static size_t nesting(const char *text)
{
    volatile char frame[256];
    frame[0] = *text;
    size_t depth = *text == '(' ? 1 + nesting(text + 1) : 0;
    return frame[0] ? depth : 0;
}

int main(void)
{
    static char text[256];
    if (!fgets(text, sizeof text, stdin))
        return 0;
    uint32_t word;
    memcpy(&word, text, sizeof word);
    if (word == 0x5a5a5546) /* FUZZ */
        puts("magic");
    printf("%zu\n", nesting(text));
    return 0;
}
