/* The campaign in plain lines, for the log. */
#ifndef MOBFUZZ_REPORT_LINES_H
#define MOBFUZZ_REPORT_LINES_H

#include <stdint.h>

#include "report/status.h"

void lines_log_status(const struct status *status);

/* How long after a status line the next is due. The gaps grow, so a week's log stays short. */
uint64_t lines_gap_ms(uint64_t elapsed_ms);

void lines_log_summary(const struct status *status, const char *reason);

#endif
