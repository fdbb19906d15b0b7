#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static void *or_exit(void *block)
{
    if (block)
        return block;
    struct error err;
    error_set(&err, "Out of memory", "the system refused an allocation");
    error_remedy(&err, "free some memory, or raise the limit (ulimit -v)");
    exit(error_report(&err));
}

void *memory_alloc(size_t count, size_t item_size)
{
    return or_exit(calloc(count ? count : 1, item_size ? item_size : 1));
}

void *memory_copy(const void *bytes, size_t size)
{
    void *copy = or_exit(malloc(size ? size : 1));
    return size ? memcpy(copy, bytes, size) : copy;
}

void *memory_grow(void *array, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return array;
    size_t grown = needed > 2 * *capacity ? needed : 2 * *capacity;
    char *moved = or_exit(reallocarray(array, grown, item_size));
    memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return moved;
}

char *text_copy(const char *text)
{
    return memory_copy(text, strlen(text) + 1);
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return or_exit(length < 0 ? NULL : text);
}
