/* Where a harness's output goes, as the AFL_DRIVER_ variables ask:
 *
 *   AFL_DRIVER_STDERR_DUPLICATE_FILENAME  standard error is appended to this file
 *   AFL_DRIVER_CLOSE_FD_MASK              1 drops standard output, 2 standard error, 3 both
 *
 * A sanitizer's report is never dropped. */
#ifndef MOBFUZZ_HARNESS_OUTPUT_H
#define MOBFUZZ_HARNESS_OUTPUT_H

/* Exits with a message if the file cannot be opened. */
void output_redirect(void) __asm__("__mobfuzz_output_redirect");

#endif
