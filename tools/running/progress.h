/* Shows how far a long job is, in the log's stream. On a terminal one line is redrawn. Elsewhere
 * lines come at doubling intervals, so that a day's log stays short. A quick job shows nothing. */
#ifndef MOBFUZZ_TOOLS_RUNNING_PROGRESS_H
#define MOBFUZZ_TOOLS_RUNNING_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool is_quiet;
    bool on_terminal;
    bool is_drawn;
    uint64_t start_ms;
    uint64_t next_ms;
};

struct progress progress_start(bool quiet);

/* Cheap enough to call for every batch. The text must fit on one line. */
void progress_show(struct progress *progress, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Erases the line, to make room for a message. */
void progress_clear(struct progress *progress);

#endif
