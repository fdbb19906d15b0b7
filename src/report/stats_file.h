/* fuzzer_stats: AFL 2.57b's keys in its order, then ours, then AFL++'s names for the first.
 *
 * Scripts read the file in three careless ways, and it is made to survive them all. Some run it as
 * shell, so keys are identifiers and no value holds a quote, $, ` or \. Some split each line at
 * ": ", so there is exactly one. Some look for a key anywhere in the line, so none of AFL's keys is
 * part of a later one. */
#ifndef MOBFUZZ_REPORT_STATS_FILE_H
#define MOBFUZZ_REPORT_STATS_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "report/status.h"

void stats_file_print(const struct status *status, FILE *out);

/* Replaces the file in status->folder, so that a reader never sees half of one. */
bool stats_file_write(const struct status *status, struct error *err);

/* Only the value of one key, by AFL++'s name for it. */
void stats_file_print_value(const struct status *status, const char *key, FILE *out);

#endif
