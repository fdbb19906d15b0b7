/* Makes a bug's example small, in a limited time, and saves it in the bug's folder and, unless it
 * is of the hangs, in bugs/. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_MINIMISE_H
#define MOBFUZZ_TOOLS_TRIAGE_MINIMISE_H

#include <stdbool.h>

#include "tools/triage/bugs.h"
#include "tools/triage/lab.h"

bool minimise_bug(struct lab *lab, const struct bugs *bugs, struct bug *bug, double seconds,
                  struct error *err);

#endif
