/* A file that the user names for a command's result. */
#ifndef MOBFUZZ_BASE_RESULT_FILE_H
#define MOBFUZZ_BASE_RESULT_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Like file_write, but "-" is standard output, and a device or a pipe is written in place. */
bool write_result(const char *path, const void *bytes, size_t size, struct error *err);

/* For finding a mistyped path before a long job and not after it. Also refuses the program, and
 * any file among its arguments. */
bool check_result_path(const char *path, char *const *target_argv, struct error *err);

#endif
