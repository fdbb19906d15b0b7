/* The functions that compare bytes. Each has a twin in the runtime, which the pass calls too. */
#ifndef MOBFUZZ_BINARY_MODE_TWINS_H
#define MOBFUZZ_BINARY_MODE_TWINS_H

#include <stdint.h>

enum twin {
    NO_TWIN,
    MEMCMP,
    STRCMP,
    STRNCMP,
    STRCASECMP,
    STRNCASECMP,
    STRSTR,
    STRCASESTR,
    MEMMEM,
    COMPARE
};

/* Looks the functions up. */
void twins_set_up(void);

enum twin twin_of(uintptr_t function);

#endif
