#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"

static void describe(struct error *err, const char *headline, const char *format, va_list args)
{
    snprintf(err->headline, sizeof err->headline, "%s", headline);
    vsnprintf(err->cause, sizeof err->cause, format, args);
    err->remedy[0] = '\0';
}

bool error_set(struct error *err, const char *headline, const char *cause_format, ...)
{
    va_list args;
    va_start(args, cause_format);
    describe(err, headline, cause_format, args);
    va_end(args);
    return false;
}

bool error_remedy(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->remedy, sizeof err->remedy, format, args);
    va_end(args);
    return false;
}

static const char *usual_remedy(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
        return "check the path";
    case EACCES:
    case EPERM:
    case EROFS:
        return "check the permissions, or use a place that you own";
    case ENOSPC:
    case EDQUOT:
        return "free some space, or use another disk";
    case EFBIG:
        return "raise the file size limit (ulimit -f)";
    case EMFILE:
        return "raise the descriptor limit (ulimit -n)";
    case ENAMETOOLONG:
        return "use a shorter path";
    case ENOMEM:
    case EAGAIN:
        return "free some memory, or raise the limits that ulimit -a shows";
    default:
        return "";
    }
}

bool error_from_errno(struct error *err, const char *headline, const char *action_format, ...)
{
    int number = errno;
    char action[sizeof err->cause - 256];
    va_list args;
    va_start(args, action_format);
    vsnprintf(action, sizeof action, action_format, args);
    va_end(args);

    error_set(err, headline, "cannot %s: %s", action, strerror(number));
    error_remedy(err, "%s", usual_remedy(number));
    errno = number;
    return false;
}

/* Prints text beside its label, with later lines indented to match. */
static void print_field(FILE *out, const char *label, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        fprintf(out, "  %-7s", label);
        log_write_printable(out, text, length);
        fputc('\n', out);
        text += length + (text[length] == '\n');
        label = "";
    }
}

int error_report(const struct error *err)
{
    FILE *out = log_stream();
    fputs("\n[-] PROGRAM ABORT : ", out);
    log_write_printable(out, err->headline, strlen(err->headline));
    fputc('\n', out);
    print_field(out, "cause:", err->cause);
    print_field(out, "try:", err->remedy);
    fflush(out);
    return 1;
}
