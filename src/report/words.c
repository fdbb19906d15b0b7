#include "report/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

struct words words_format(const char *format, ...)
{
    struct words words;
    va_list args;
    va_start(args, format);
    vsnprintf(words.text, sizeof words.text, format, args);
    va_end(args);
    return words;
}

/* Three significant digits of a value below 1000. */
static struct words three_digits(double value, const char *suffix)
{
    int decimals = (value < 9.995) + (value < 99.95);
    return words_format("%.*f%s", decimals, value, suffix);
}

struct words words_brief(uint64_t count)
{
    static const char *const suffixes[] = { "k", "M", "G", "T", "P", "E" };
    if (count < 1000)
        return words_format("%" PRIu64, count);
    double value = (double)count / 1000;
    size_t step = 0;
    for (; value >= 999.5; step++)
        value /= 1000;
    return three_digits(value, suffixes[step]);
}

struct words words_count(uint64_t count)
{
    if (count < 1000 || count >= 10000000)
        return words_brief(count);
    unsigned n = (unsigned)count;
    if (n < 1000000)
        return words_format("%u,%03u", n / 1000, n % 1000);
    return words_format("%u,%03u,%03u", n / 1000000, n / 1000 % 1000, n % 1000);
}

struct words words_real(double value)
{
    if (!(value > 0))
        return words_count(0);
    if (value < 100)
        return three_digits(value, "");
    return words_count(value < 0x1p64 ? (uint64_t)round(value) : UINT64_MAX);
}

struct words words_duration(uint64_t ms)
{
    unsigned seconds = ms / 1000 % 60;
    unsigned minutes = ms / 60000 % 60;
    unsigned hours = ms / 3600000 % 24;
    uint64_t days = ms / 86400000;
    if (days > 0)
        return words_format("%" PRIu64 "d %02uh %02um", days, hours, minutes);
    if (hours > 0)
        return words_format("%uh %02um %02us", hours, minutes, seconds);
    if (minutes > 0)
        return words_format("%um %02us", minutes, seconds);
    return words_format("%us", seconds);
}

struct words words_amount(uint64_t count, const char *one, const char *many)
{
    return words_format("%s %s", words_count(count).text, count == 1 ? one : many);
}

size_t words_printable_length(const char *text, uint32_t *code_point)
{
    /* For each length, the least code point that needs it and is not a control character. */
    static const uint32_t least[] = { 0, 0x20, 0xa0, 0x800, 0x10000 };
    const unsigned char *bytes = (const unsigned char *)text;
    size_t leading_ones = (size_t)__builtin_clz(~((unsigned)bytes[0] << 24));
    if (leading_ones == 1 || leading_ones > 4)
        return 0;

    size_t length = leading_ones ? leading_ones : 1;
    uint32_t code = bytes[0] & (0x7fu >> leading_ones);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least[length] || code == 0x7f || code > 0x10ffff || is_surrogate)
        return 0;
    *code_point = code;
    return length;
}
