/* A triage's bugs as a SARIF 2.1.0 log, for code scanning and for editors. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_AS_SARIF_H
#define MOBFUZZ_TOOLS_TRIAGE_AS_SARIF_H

#include <stdio.h>

#include "tools/triage/triage.h"

/* Source files below the root, which is absolute and has no links, are named from there. */
void triage_as_sarif(const struct triage *triage, const char *root, FILE *out);

#endif
