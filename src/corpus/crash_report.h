/* What a dying run itself showed: how it ended, and the end of its stderr. That is all the evidence
 * there is of a crash that never comes again. */
#ifndef MOBFUZZ_CORPUS_CRASH_REPORT_H
#define MOBFUZZ_CORPUS_CRASH_REPORT_H

#include <stdbool.h>

#include "base/error.h"
#include "base/run.h"
#include "corpus/output.h"

/* Completes "the program ...", as in "died of signal 11 (Segmentation fault)". To be freed. */
char *crash_report_ending(const struct run_result *run);

/* The place is that of the input within the output folder, such as "crashes/id:000001,sig:11". */
bool crash_report_write(const struct output *output, const char *place,
                        const struct run_result *run, struct error *err);

/* The report on the input at this path, to be freed; NULL if there is none. */
char *crash_report_find(const char *input_path);

#endif
