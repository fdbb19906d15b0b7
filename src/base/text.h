/* Questions about strings that the C library does not answer in one call. */
#ifndef MOBFUZZ_BASE_TEXT_H
#define MOBFUZZ_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
