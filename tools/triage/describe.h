/* A triage's result, in words and as JSON. docs/triage.md describes both. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_DESCRIBE_H
#define MOBFUZZ_TOOLS_TRIAGE_DESCRIBE_H

#include <stdio.h>

#include "tools/triage/triage.h"

/* These return plain text, to be freed, which may hold anything that a program or a file is named.
 */
char *describe_totals(const struct triage *triage);
char *describe_bug_title(const struct bug *bug);
char *describe_bug_details(const struct triage *triage, const struct bug *bug);

void describe_as_text(const struct triage *triage, FILE *out);
void describe_as_json(const struct triage *triage, FILE *out);

#endif
