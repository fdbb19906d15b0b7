#include "report/canvas.h"

#include <wchar.h>

#include "base/numbers.h"
#include "base/utf8.h"
#include "report/words.h"

/* Only the terminal's own basic colours, which suit light and dark backgrounds alike. */
static const char *const style_codes[] = {
    [STYLE_PLAIN] = "0",      [STYLE_FAINT] = "2",      [STYLE_STRONG] = "1",
    [STYLE_HEADING] = "1;36", [STYLE_CAUTION] = "1;33", [STYLE_ALARM] = "1;31",
};

#define ELLIPSIS_WIDTH 3

struct glyph {
    size_t bytes; /* that it takes of the text */
    unsigned width;
    bool is_printable; /* otherwise it is drawn as ? */
};

static struct glyph next_glyph(const struct canvas *canvas, const char *text)
{
    uint32_t code_point = 0;
    size_t bytes = utf8_printable_length(text, &code_point);
    int width = bytes == 1 ? 1 : -1;
    if (bytes > 1 && canvas->utf8) {
        locale_t before = uselocale(canvas->utf8);
        width = wcwidth((wchar_t)code_point);
        uselocale(before);
    }
    /* Among the characters without width are those that reverse the direction of a line. */
    return (struct glyph){ MAX(bytes, 1), (unsigned)MAX(width, 1), width > 0 };
}

static unsigned text_width(const struct canvas *canvas, const char *text)
{
    unsigned width = 0;
    for (struct glyph glyph; *text; text += glyph.bytes) {
        glyph = next_glyph(canvas, text);
        width += glyph.width;
    }
    return width;
}

static void draw(struct canvas *canvas, const char *text, unsigned limit)
{
    for (struct glyph glyph; *text; text += glyph.bytes) {
        glyph = next_glyph(canvas, text);
        if (canvas->column + glyph.width > limit)
            return;
        if (glyph.is_printable)
            fwrite(text, 1, glyph.bytes, canvas->out);
        else
            fputc('?', canvas->out);
        canvas->column += glyph.width;
    }
}

static void use_style(const struct canvas *canvas, enum style style)
{
    if (canvas->has_colour)
        fprintf(canvas->out, "\033[%sm", style_codes[style]);
}

static unsigned within_window(const struct canvas *canvas, unsigned limit)
{
    return canvas->row < canvas->height ? MIN(limit, canvas->width) : 0;
}

void canvas_text(struct canvas *canvas, enum style style, const char *text, unsigned limit)
{
    limit = within_window(canvas, limit);
    bool is_cut = canvas->column + text_width(canvas, text) > limit && limit > ELLIPSIS_WIDTH;
    use_style(canvas, style);
    draw(canvas, text, is_cut ? limit - ELLIPSIS_WIDTH : limit);
    draw(canvas, is_cut ? "..." : "", limit);
    use_style(canvas, STYLE_PLAIN);
}

void canvas_fill(struct canvas *canvas, enum style style, const char *character, unsigned limit)
{
    limit = within_window(canvas, limit);
    use_style(canvas, style);
    for (unsigned column = canvas->column; column < limit; column++)
        draw(canvas, character, limit);
    use_style(canvas, STYLE_PLAIN);
}

void canvas_end_line(struct canvas *canvas)
{
    /* In a full line the cursor rests on the last character, which clearing would erase. */
    if (canvas->column < within_window(canvas, canvas->width))
        fputs("\033[K", canvas->out);
    canvas->row++;
    canvas->column = 0;
    if (canvas->row < canvas->height)
        fputs("\r\n", canvas->out);
}
