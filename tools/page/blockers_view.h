/* Each blocker over its source, in which the lines are marked as reached or not. */
#ifndef MOBFUZZ_TOOLS_PAGE_BLOCKERS_VIEW_H
#define MOBFUZZ_TOOLS_PAGE_BLOCKERS_VIEW_H

#include <stdio.h>

#include "tools/blockers/state.h"

void blockers_view_write(FILE *page, const struct blockers *blockers);
void blockers_view_write_absent(FILE *page, const struct error *err);

#endif
