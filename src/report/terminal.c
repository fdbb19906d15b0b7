#include "report/terminal.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "report/words.h"

/* Warnings that the screen pushed out of sight are repeated at the end, up to this many. */
#define REPORT_REPEATED_WARNINGS 5

#define CURSOR_HOME "\033[H"
#define CURSOR_HIDE "\033[?25l"
#define CURSOR_SHOW "\033[?25h"
#define CLEAR_BELOW "\033[J"

/* The first row apart from the rest: tmux copies a page that is cleared whole to its history. */
#define CLEAR_FRAME "\033[2H" CLEAR_BELOW CURSOR_HOME "\033[K"

struct terminal {
    FILE *log;
    locale_t utf8;
    bool has_colour;
    bool frame_is_up;

    char *warnings[REPORT_REPEATED_WARNINGS]; /* the latest, by their number modulo the size */
    size_t warning_count;
};

static void remember_warning(struct terminal *terminal, const char *message, size_t size)
{
    size_t prefix = strlen(WARNING_PREFIX);
    if (size <= prefix || memcmp(message, WARNING_PREFIX, prefix) != 0)
        return;
    char **place = &terminal->warnings[terminal->warning_count++ % REPORT_REPEATED_WARNINGS];
    free(*place);
    *place = text_format("%.*s", (int)(size - prefix), message + prefix);
    (*place)[strcspn(*place, "\n")] = '\0';
}

/* The log flushes after each message, so this gets them one at a time. */
static ssize_t write_message(void *cookie, const char *message, size_t size)
{
    struct terminal *terminal = cookie;
    if (terminal->frame_is_up)
        fputs(CLEAR_FRAME, stdout);
    terminal->frame_is_up = false;
    fwrite(message, 1, size, stdout);
    fflush(stdout);
    remember_warning(terminal, message, size);
    return (ssize_t)size;
}

/* The process itself stays in the C locale, so that its files never depend on the user's. */
static locale_t users_utf8_locale(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale || strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0)
        return locale;
    freelocale(locale);
    return (locale_t)0;
}

struct terminal *terminal_create(void)
{
    struct terminal *terminal = memory_alloc(1, sizeof *terminal);
    const char *no_colour = getenv("NO_COLOR");
    terminal->has_colour = !no_colour || !*no_colour;
    terminal->utf8 = users_utf8_locale();
    terminal->log = fopencookie(terminal, "w", (cookie_io_functions_t){ .write = write_message });
    log_use_stream(terminal->log ? terminal->log : stdout);
    return terminal;
}

void terminal_destroy(struct terminal *terminal)
{
    log_use_stream(stdout);
    if (terminal->log)
        fclose(terminal->log);
    if (terminal->frame_is_up)
        fputs(CLEAR_FRAME, stdout);
    if (terminal->utf8)
        freelocale(terminal->utf8);
    for (size_t i = 0; i < REPORT_REPEATED_WARNINGS; i++)
        free(terminal->warnings[i]);
    free(terminal);
}

bool terminal_can_draw(void)
{
    const char *type = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(type && strcmp(type, "dumb") == 0);
}

static struct canvas window_canvas(const struct terminal *terminal)
{
    struct winsize size = { 0 };
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (struct canvas){
        .width = size.ws_col ? size.ws_col : 80, /* a serial line does not know its size */
        .height = size.ws_row ? size.ws_row : 25,
        .has_colour = terminal->has_colour,
        .utf8 = terminal->utf8,
    };
}

static const char *warning_numbered(const struct terminal *terminal, size_t number)
{
    return terminal->warnings[number % REPORT_REPEATED_WARNINGS];
}

static void compose(struct canvas *canvas, const struct terminal *terminal, struct scene scene,
                    const char *warning)
{
    /* From any row, this many newlines scroll exactly the rows above it out of the window. */
    for (unsigned row = 1; !terminal->frame_is_up && row < canvas->height; row++)
        fputc('\n', canvas->out);
    fputs(CURSOR_HIDE CURSOR_HOME, canvas->out);
    scene.paint(canvas, scene.subject, warning);
    if (canvas->row < canvas->height)
        fputs(CLEAR_BELOW, canvas->out);
    fputs(CURSOR_SHOW, canvas->out);
}

/* Sends the frame in one piece, so that it does not flicker. True if it fills the last row. */
static bool draw(struct terminal *terminal, struct scene scene, const char *warning)
{
    char *frame = NULL;
    size_t size = 0;
    struct canvas canvas = window_canvas(terminal);
    canvas.out = open_memstream(&frame, &size);
    if (!canvas.out)
        return false;
    compose(&canvas, terminal, scene, warning);
    if (fclose(canvas.out) == 0) {
        fflush(stdout);
        file_write_all(STDOUT_FILENO, frame, size);
        terminal->frame_is_up = true;
    }
    free(frame);
    return canvas.row >= canvas.height;
}

void terminal_draw(struct terminal *terminal, struct scene scene)
{
    size_t count = terminal->warning_count;
    struct words warning = { "" };
    if (count == 1)
        warning = words_format("%s", warning_numbered(terminal, 0));
    else if (count > 1)
        warning =
            words_format("(%zu more above) %s", count - 1, warning_numbered(terminal, count - 1));
    draw(terminal, scene, warning.text);
}

void terminal_draw_last(struct terminal *terminal, struct scene scene)
{
    if (draw(terminal, scene, ""))
        fputc('\n', stdout);
    terminal->frame_is_up = false;

    size_t count = terminal->warning_count;
    for (size_t i = count - MIN(count, REPORT_REPEATED_WARNINGS); i < count; i++)
        printf(WARNING_PREFIX "%s\n", warning_numbered(terminal, i));
    fflush(stdout);
}
