/* Decides which crashes are one bug. Nothing here runs a program.
 *
 * Two crashes are if they have the same kind, the same line, and the same innermost functions of
 * the program's own. A caller that recurses ends the comparison, as the way to a bug through a
 * recursion varies without end. A program often gives up through a helper, so for an abort the line
 * that calls the innermost function counts too. Two stack overflows are if their cycles of
 * functions have one in common. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SIGNATURE_H
#define MOBFUZZ_TOOLS_TRIAGE_SIGNATURE_H

#include <stdbool.h>

#include "base/folder.h"
#include "tools/triage/crash.h"

/* Drops the innermost frames that belong to a sanitizer or a system library, after taking from them
 * what they tell of the kind. If that would leave nothing, the stack stays. */
void signature_find_blame(struct crash *crash);

/* Adds the keys of the functions that the crash shows to be recursive, unless the list has them.
 * For a stack overflow they are its cycle. */
void signature_add_recursion(const struct crash *crash, struct name_list *keys);

bool signature_cycles_meet(const struct name_list *a, const struct name_list *b);

/* A text, to be freed, that is equal for crashes of one bug. Not for an overflow with a cycle. */
char *signature_of(const struct crash *crash, unsigned depth, const struct name_list *recursive);

#endif
