/* The blockers in words, for the terminal and for the page. The texts are not yet safe for either.
 */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_DESCRIBE_H
#define MOBFUZZ_TOOLS_BLOCKERS_DESCRIBE_H

#include <stdio.h>

#include "tools/blockers/state.h"

#define BLOCKER_FACTS 7u

struct description {
    char *title;
    struct fact {
        const char *label;
        char *text;
    } facts[BLOCKER_FACTS];
};

/* The rank counts from 0. */
struct description blocker_describe(const struct blockers *blockers, size_t rank);
void description_free(struct description *description);

/* To be freed. */
char *blockers_describe_totals(const struct blockers *blockers);

/* As plain text. */
void blockers_print(const struct blockers *blockers, FILE *out);

#endif
