/* Turns SIGINT, SIGTERM and SIGHUP into a flag, so that a command ends at a point of its own
 * choosing with its files whole. */
#ifndef MOBFUZZ_BASE_STOP_H
#define MOBFUZZ_BASE_STOP_H

#include <stdbool.h>

/* Also ignores SIGPIPE and SIGXFSZ, so that a failed write is an error and not a death. */
void stop_catch_signals(void);
bool stop_requested(void);

#endif
