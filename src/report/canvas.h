/* Draws lines of text from left to right, cut to a window. Whatever text it is given, it sends the
 * terminal only printable characters and its own colours. */
#ifndef MOBFUZZ_REPORT_CANVAS_H
#define MOBFUZZ_REPORT_CANVAS_H

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_FAINT, STYLE_STRONG, STYLE_HEADING, STYLE_CAUTION, STYLE_ALARM };

struct canvas {
    FILE *out;
    unsigned width;
    unsigned height;
    bool has_colour;
    locale_t utf8; /* the user's locale if it is UTF-8; if 0, only ASCII is drawn */

    unsigned row;
    unsigned column;
};

/* Draws text up to the column before limit, ending in "..." if it had to be cut. */
void canvas_text(struct canvas *canvas, enum style style, const char *text, unsigned limit);

/* Repeats one character up to the column before limit. */
void canvas_fill(struct canvas *canvas, enum style style, const char *character, unsigned limit);

/* Clears the rest of the line and moves to the next, without ever scrolling. */
void canvas_end_line(struct canvas *canvas);

#endif
