/* Where the status screen puts each figure. It takes 80 columns and 24 rows with three objectives;
 * a smaller window loses the stages, and then gets a list of as many figures as fit, the most
 * wanted first. */
#ifndef MOBFUZZ_REPORT_SCREEN_H
#define MOBFUZZ_REPORT_SCREEN_H

#include "report/canvas.h"
#include "report/status.h"

/* The warning, which may be "", goes in the last row. */
void screen_draw(struct canvas *canvas, const struct status *status, const char *warning);

/* That row alone. */
void screen_draw_warning(struct canvas *canvas, const char *warning);

#endif
