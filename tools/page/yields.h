/* The report's tables of what each stage and each operator of one instance has found. */
#ifndef MOBFUZZ_TOOLS_PAGE_YIELDS_H
#define MOBFUZZ_TOOLS_PAGE_YIELDS_H

#include <stdio.h>

void yields_write(FILE *page, const char *instance, const char *stats);

#endif
