/* The report's charts of one instance. Each is left out if the folder lacks its data. */
#ifndef MOBFUZZ_TOOLS_PAGE_CHARTS_H
#define MOBFUZZ_TOOLS_PAGE_CHARTS_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Coverage and speed over time, the objectives by round, and the Pareto front. */
bool charts_write(FILE *page, const char *instance, const char *stats, struct error *err);

#endif
