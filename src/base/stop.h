/* Turns SIGINT, SIGTERM and SIGHUP into a flag, so that a command ends at a point of its own
 * choosing with its files whole. SIGUSR1 sets another. */
#ifndef MOBFUZZ_BASE_STOP_H
#define MOBFUZZ_BASE_STOP_H

#include <stdbool.h>

/* Leaves SIGHUP alone under nohup. Also ignores SIGPIPE and SIGXFSZ, so that a failed write is an
 * error and not a death. */
void stop_catch_signals(void);

bool stop_requested(void);

/* While postponed, stop_requested says no: for a short job that must not be left half done. */
void stop_postpone(bool postponed);

/* SIGUSR1 asks for the end of the current visit. */
bool skip_requested(void);
void skip_clear(void);

#endif
