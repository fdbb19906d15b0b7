/* Runs a campaign's queues through a coverage build, and has llvm-cov show which lines they reach.
 */
#ifndef MOBFUZZ_TOOLS_PAGE_SOURCE_VIEW_H
#define MOBFUZZ_TOOLS_PAGE_SOURCE_VIEW_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "base/options.h"
#include "tools/triage/setup.h"

/* The build takes the place of the setup's program. With sources, only those files and folders are
 * shown. */
bool source_view_write(FILE *page, const struct setup *setup, const char *build,
                       const struct name_list *sources, struct error *err);

#endif
