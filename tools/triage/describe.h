/* A triage's result in words. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_DESCRIBE_H
#define MOBFUZZ_TOOLS_TRIAGE_DESCRIBE_H

#include <stdio.h>

#include "report/words.h"
#include "tools/triage/describe_bug.h"
#include "tools/triage/triage.h"

/* These return plain text, to be freed, which may hold anything that a program or a file is named.
 */
char *describe_totals(const struct triage *triage);
char *describe_bug_details(const struct triage *triage, const struct bug *bug);

void describe_as_text(const struct triage *triage, FILE *out);

/* What the other formats share with the text. */

struct words describe_time(uint64_t unix_seconds);

/* The time from the campaign's start to the bug's first file. False if that is unknown. */
bool describe_age(const struct triage *triage, const struct bug *bug, uint64_t *seconds);

#endif
