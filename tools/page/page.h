/* The parts of afl-report's page, in their order. It needs no other file, and has no script. */
#ifndef MOBFUZZ_TOOLS_PAGE_PAGE_H
#define MOBFUZZ_TOOLS_PAGE_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "tools/triage/triage.h"

/* Up to the instances' figures and the advice. */
void page_begin(FILE *page, const char *folder, const struct name_list *instances);

/* Without a triage, only the count of files, and the reason. */
void page_add_bugs(FILE *page, const struct triage *triage);
void page_add_unsorted_crashes(FILE *page, const struct name_list *instances, const char *reason);

bool page_add_instances(FILE *page, const struct name_list *instances, struct error *err);
void page_add_failure(FILE *page, const struct error *err);
void page_end(FILE *page);

#endif
