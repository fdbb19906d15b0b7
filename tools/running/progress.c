#include "tools/running/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

/* The line is redrawn often enough to look alive. Without a terminal, a job that is over sooner
 * needs no line. */
#define PROGRESS_REDRAW_MS     200u
#define PROGRESS_FIRST_LINE_MS 2000u

#define ERASE_LINE "\r\033[K"

struct progress progress_start(bool quiet)
{
    bool on_terminal = isatty(fileno(log_stream()));
    uint64_t now_ms = clock_now_ms();
    return (struct progress){
        .is_quiet = quiet,
        .on_terminal = on_terminal,
        .start_ms = now_ms,
        .next_ms = now_ms + (on_terminal ? PROGRESS_REDRAW_MS : PROGRESS_FIRST_LINE_MS),
    };
}

void progress_show(struct progress *progress, const char *format, ...)
{
    uint64_t now_ms = clock_now_ms();
    if (progress->is_quiet || now_ms < progress->next_ms)
        return;

    char text[76];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    if (progress->on_terminal) {
        fprintf(log_stream(), ERASE_LINE "[*] %s", text);
        fflush(log_stream());
        progress->is_drawn = true;
        progress->next_ms = now_ms + PROGRESS_REDRAW_MS;
    } else {
        log_step("%s", text);
        progress->next_ms = now_ms + (now_ms - progress->start_ms);
    }
}

void progress_clear(struct progress *progress)
{
    if (progress->is_drawn)
        fputs(ERASE_LINE, log_stream());
    progress->is_drawn = false;
}
