/* Where a harness's output goes, as the AFL_DRIVER_ variables ask:
 *
 *   AFL_DRIVER_STDERR_DUPLICATE_FILENAME  standard error is appended to this file
 *   AFL_DRIVER_CLOSE_FD_MASK              1 drops standard output, 2 standard error, 3 both
 *
 * A sanitizer's report is never dropped. */
#ifndef MOBFUZZ_HARNESS_OUTPUT_H
#define MOBFUZZ_HARNESS_OUTPUT_H

#include <stdint.h>

/* Standard error, or what it was before it was dropped. */
extern int output_report_fd;

/* Exits with a message if the file cannot be opened. */
void output_redirect(void);

/* The mask is as for AFL_DRIVER_CLOSE_FD_MASK. */
void output_drop(uint64_t mask);

#endif
