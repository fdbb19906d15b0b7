/* One-line messages for the user, with AFL's prefixes. Control characters, which a file name or a
 * target's output may hold, are shown as '?' so that they cannot drive the terminal. */
#ifndef MOBFUZZ_BASE_LOG_H
#define MOBFUZZ_BASE_LOG_H

#include <stdbool.h>
#include <stdio.h>

#define WARNING_PREFIX "[!] WARNING: "

/* Messages go to standard error until this says otherwise. afl-fuzz uses standard output. */
void log_use_stream(FILE *stream);
FILE *log_stream(void);

/* Drops steps and successes. Warnings and errors are always shown. */
void log_set_quiet(bool quiet);

void log_step(const char *format, ...) __attribute__((format(printf, 1, 2)));    /* [*] */
void log_success(const char *format, ...) __attribute__((format(printf, 1, 2))); /* [+] */
void log_warning(const char *format, ...) __attribute__((format(printf, 1, 2))); /* [!] */

void log_write_printable(FILE *out, const char *text, size_t length);

#endif
