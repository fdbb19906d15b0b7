/* One bug in words, as far as they do not depend on its campaign. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_DESCRIBE_BUG_H
#define MOBFUZZ_TOOLS_TRIAGE_DESCRIBE_BUG_H

#include "tools/triage/bugs.h"

#define TRIAGE_SHOWN_FRAMES 12u

/* Plain text, to be freed, which may hold anything that a program or a file is named. */
char *describe_bug_title(const struct bug *bug);
char *describe_stacks(const struct bug *bug);

/* The functions of a stack overflow's recursion. To be freed. */
struct name_list describe_cycle(const struct bug *bug);

/* How many are worth showing: a few, and none beyond main. */
size_t describe_shown_frames(const struct stack *stack);

#endif
