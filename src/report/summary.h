/* The file that --summary names: a campaign's result as JSON, for a script to read. It is made from
 * the instances' folders once they have ended. docs/ci.md describes it. */
#ifndef MOBFUZZ_REPORT_SUMMARY_H
#define MOBFUZZ_REPORT_SUMMARY_H

#include <stdbool.h>

#include "base/error.h"
#include "base/folder.h"
#include "settings/settings.h"

/* Takes the campaign's exit status, with its error if that is EXIT_FAILURE. Returns the same,
 * unless the file cannot be written. Does nothing without --summary. */
int summary_write(const struct settings *settings, const struct name_list *instances, int status,
                  struct error *err);

#endif
