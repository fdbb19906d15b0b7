/* Finds the frame at which a bug lies. That is never a sanitizer's or a system library's. Nor is it
 * a helper's, which only does as its caller says, and in which many bugs may end: one that gives
 * up, such as die(), or a small one, such as read_u16() or xmalloc(). */
#ifndef MOBFUZZ_TOOLS_TRIAGE_BLAME_H
#define MOBFUZZ_TOOLS_TRIAGE_BLAME_H

#include <stdbool.h>

#include "tools/triage/crash.h"
#include "tools/triage/source.h"

bool blame_is_system(const struct frame *frame);

/* How many of the innermost frames are not the program's own; 0 if none is. */
size_t blame_count_foreign(const struct stack *stack, bool has_sanitizer);

/* True of the program's own wrappers of malloc, by their names. */
bool blame_is_allocator(const struct frame *frame, struct sources *sources);

/* True if the frame's caller is another function of the program's own. */
bool blame_may_pass_on(const struct stack *stack, size_t index);

/* Drops the foreign frames from the crash's stacks, after taking from them what they tell of the
 * kind. Then sets its place, its blamed frame and the marks. */
void blame_find(struct crash *crash, struct sources *sources);

#endif
