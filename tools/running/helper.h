/* Other people's programs that a companion command has do part of its work, and our own libraries.
 * No shell is involved. */
#ifndef MOBFUZZ_TOOLS_RUNNING_HELPER_H
#define MOBFUZZ_TOOLS_RUNNING_HELPER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* The path, to be freed, of an LLVM tool on PATH, under its plain name or with a version. A version
 * of 0 takes any. NULL, with the package to install in err, if there is none. */
char *helper_find_llvm(const char *name, unsigned version, struct error *err);

/* Starts it with these as its standard input and output. Searches PATH. 0 on failure. */
pid_t helper_start(char *const *argv, int input_fd, int output_fd, struct error *err);

/* Gives it the text as its input, and returns its output with a NUL after it, to be freed. Its
 * complaints go to our standard error. NULL if it fails. */
char *helper_run(char *const *argv, const char *input, size_t *size, struct error *err);

/* The text that follows the first such mark in a program's file, up to 64 bytes and to be freed.
 * NULL if it has none. */
char *helper_search_program(const char *path, const char *mark);

/* Makes a private folder under $TMPDIR or /tmp, and returns its path, to be freed. */
char *helper_scratch_folder(struct error *err);

#endif
