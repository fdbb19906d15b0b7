/* An error that a user can act on. A function that can fail takes a struct error last, fills it
 * and returns false or NULL. Only main prints it and exits. */
#ifndef MOBFUZZ_BASE_ERROR_H
#define MOBFUZZ_BASE_ERROR_H

#include <stdbool.h>

struct error {
    char headline[256]; /* a fixed phrase, which scripts may match */
    char cause[6144];   /* with the actual path or value; may have several lines */
    char remedy[1024];
};

/* Sets the headline and the cause, and clears the remedy. Returns false. */
bool error_set(struct error *err, const char *headline, const char *cause_format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds something to try. Returns false. */
bool error_remedy(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a failed system call: the cause is "cannot <action>: <errno's text>", and the remedy the
 * usual one for that errno, if it has one. Returns false. */
bool error_from_errno(struct error *err, const char *headline, const char *action_format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints to the log's stream. Returns 1, the exit status of every fatal error. */
int error_report(const struct error *err);

/* The other exit statuses that a script may test for. 2 is left to afl-showmap, as in AFL. */
enum { EXIT_CRASH_FOUND = 3, EXIT_HANG_FOUND = 4 };

#endif
