#include "corpus/counters.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* When loading, returns the saved text, or "". When saving, begins a line and returns NULL. */
static const char *find_or_begin(struct counters *counters, const char *format, va_list arguments)
{
    char name[1024];
    vsnprintf(name, sizeof name, format, arguments);
    if (!counters->is_loading) {
        text_append(&counters->lines, "\n%s ", name);
        return NULL;
    }
    char *key = text_format("\n%s ", name);
    const char *line = counters->lines.text ? strstr(counters->lines.text, key) : NULL;
    const char *value = line ? line + strlen(key) : "";
    free(key);
    return value;
}

uint64_t counters_integer(struct counters *counters, uint64_t value, const char *name_format, ...)
{
    if (!counters->is_loading && value == 0)
        return 0;
    va_list arguments;
    va_start(arguments, name_format);
    const char *saved = find_or_begin(counters, name_format, arguments);
    va_end(arguments);
    if (!saved)
        text_append(&counters->lines, "%" PRIu64, value);
    return saved ? strtoull(saved, NULL, 10) : value;
}

double counters_real(struct counters *counters, double value, const char *name_format, ...)
{
    if (!counters->is_loading && value == 0)
        return 0;
    va_list arguments;
    va_start(arguments, name_format);
    const char *saved = find_or_begin(counters, name_format, arguments);
    va_end(arguments);
    if (!saved)
        text_append(&counters->lines, "%.17g", value);
    return saved ? strtod(saved, NULL) : value;
}
