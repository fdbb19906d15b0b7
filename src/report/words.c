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
