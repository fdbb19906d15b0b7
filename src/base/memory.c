#include "base/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

_Noreturn void memory_run_out(void)
{
    struct error err;
    error_set(&err, "Out of memory", "the system refused an allocation");
    error_remedy(&err, "free some memory, or raise the limit (ulimit -v)");
    exit(error_report(&err));
}

static void *or_exit(void *block)
{
    if (!block)
        memory_run_out();
    return block;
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

void text_append(struct text_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_list again;
    va_start(args, format);
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    buffer->text = memory_grow(buffer->text, &buffer->capacity, buffer->size + length + 1, 1);
    buffer->size += (size_t)vsnprintf(buffer->text + buffer->size, length + 1, format, again);
    va_end(again);
    va_end(args);
}

void text_stream_begin(struct text_stream *stream)
{
    *stream = (struct text_stream){ 0 };
    stream->out = or_exit(open_memstream(&stream->text, &stream->size));
}

char *text_stream_end(struct text_stream *stream)
{
    bool is_whole = !ferror(stream->out);
    return or_exit(fclose(stream->out) == 0 && is_whole ? stream->text : NULL);
}
