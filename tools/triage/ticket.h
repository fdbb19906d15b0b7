/* Writes the rest of a bug's folder, beside its input: the report, a script that repeats it, and a
 * Markdown text for a bug tracker. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_TICKET_H
#define MOBFUZZ_TOOLS_TRIAGE_TICKET_H

#include <stdbool.h>

#include "tools/triage/bugs.h"
#include "tools/triage/identity.h"
#include "tools/triage/lab.h"

bool ticket_write(struct bug *bug, struct lab *lab, struct identities *identities,
                  struct error *err);

#endif
