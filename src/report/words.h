/* Numbers as people read them. */
#ifndef MOBFUZZ_REPORT_WORDS_H
#define MOBFUZZ_REPORT_WORDS_H

#include <stddef.h>
#include <stdint.h>

/* Returned by value, so that words_count(n).text can go straight into a printf. */
struct words {
    char text[160];
};

struct words words_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct words words_count(uint64_t count); /* 12,345 up to seven digits, then as words_brief */
struct words words_brief(uint64_t count); /* 123, 1.23k, 12.3M: at most five characters */
struct words words_real(double value);    /* 1.23, 12.3, then as words_count */
struct words words_duration(uint64_t ms); /* 5s, 2m 05s, 3h 02m 05s, 4d 03h 02m */

/* Such as "1 crash" and "2 crashes". */
struct words words_amount(uint64_t count, const char *one, const char *many);

#endif
