#include "base/log.h"

#include <stdarg.h>
#include <string.h>

static FILE *chosen_stream;
static bool is_quiet;

void log_use_stream(FILE *stream)
{
    chosen_stream = stream;
}

FILE *log_stream(void)
{
    return chosen_stream ? chosen_stream : stderr;
}

void log_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

void log_write_printable(FILE *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool is_control = (byte < ' ' && byte != '\t') || byte == 0x7f;
        fputc(is_control ? '?' : byte, out);
    }
}

static void print_line(const char *prefix, const char *format, va_list args)
{
    char line[8192];
    vsnprintf(line, sizeof line, format, args);

    FILE *out = log_stream();
    fputs(prefix, out);
    log_write_printable(out, line, strlen(line));
    fputc('\n', out);
    fflush(out);
}

void log_step(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!is_quiet)
        print_line("[*] ", format, args);
    va_end(args);
}

void log_success(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!is_quiet)
        print_line("[+] ", format, args);
    va_end(args);
}

void log_warning(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(WARNING_PREFIX, format, args);
    va_end(args);
}
