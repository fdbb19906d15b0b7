/* Shares standard output between the log and the status screen.
 *
 * The screen is drawn on the ordinary page, and each message is scrolled up above it, so all stay
 * in the terminal's history. Between two frames the terminal is in its normal state: there is
 * nothing to restore, however the process ends. Each frame asks for the window's size anew. */
#ifndef MOBFUZZ_REPORT_TERMINAL_H
#define MOBFUZZ_REPORT_TERMINAL_H

#include <stdbool.h>

#include "report/canvas.h"

struct terminal;

/* Takes over the log until terminal_destroy. */
struct terminal *terminal_create(void);
void terminal_destroy(struct terminal *terminal);

/* True if standard output is a terminal that can move its cursor. */
bool terminal_can_draw(void);

/* What a frame shows. The warning, which may be "", goes in its last row. */
struct scene {
    void (*paint)(struct canvas *canvas, const void *subject, const char *warning);
    const void *subject;
};

void terminal_draw(struct terminal *terminal, struct scene scene);

/* Draws a frame that stays, and repeats the last warnings below it. */
void terminal_draw_last(struct terminal *terminal, struct scene scene);

#endif
