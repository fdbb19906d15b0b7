/* What a campaign's statistics say is wrong with it, and what to do about that. */
#ifndef MOBFUZZ_TOOLS_PAGE_ADVICE_H
#define MOBFUZZ_TOOLS_PAGE_ADVICE_H

#include "base/folder.h"

/* Adds a few sentences for each thing, from the text of a fuzzer_stats file. */
void advice_for(const char *stats, struct name_list *advice);

#endif
