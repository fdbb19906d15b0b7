/* A triage's result as JSON, whose keys docs/triage.md lists. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_AS_JSON_H
#define MOBFUZZ_TOOLS_TRIAGE_AS_JSON_H

#include <stdio.h>

#include "tools/triage/triage.h"

void triage_as_json(const struct triage *triage, FILE *out);

#endif
