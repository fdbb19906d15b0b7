/* Guesses which name a mistyped one stands for. Case does not count, nor "-" against "_". */
#ifndef MOBFUZZ_BASE_OPTIONS_SPELLING_H
#define MOBFUZZ_BASE_OPTIONS_SPELLING_H

#include <stddef.h>

/* Longer names are like no other. */
#define SPELLING_MAX_LENGTH 128

struct spelling {
    const char *typed;
    const char *best; /* the closest so far; NULL if none is close enough to suggest */
    size_t distance;  /* the best one's; the next must be closer */
};

struct spelling spelling_start(const char *typed);

/* Takes NULL. Of equally close names the first stays. */
void spelling_consider(struct spelling *spelling, const char *name);

#endif
