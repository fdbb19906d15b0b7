/* Makes sense of what a failed run has left: a sanitizer's report, libcrashtrace's files and the
 * end of its stderr. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_EVIDENCE_H
#define MOBFUZZ_TOOLS_TRIAGE_EVIDENCE_H

#include <stdbool.h>

#include "base/run.h"
#include "tools/triage/crash.h"
#include "tools/triage/source.h"
#include "tools/triage/symbols.h"

/* The start of the names of the sanitizers' files. */
#define SANITIZER_FILE "report"

struct evidence {
    char *folder; /* holds only the last run's files */
    struct symbols symbols;
    struct sources sources;
};

/* Adds what the run shows, with names and blame. A timeout is taken for endless. */
void evidence_read(struct evidence *evidence, const struct run_result *run, bool has_sanitizer,
                   struct crashes *crashes);

#endif
