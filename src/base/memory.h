/* Allocation that does not return failure: without memory the program says so and exits with
 * status 1. Findings are on disk by then. Release everything with free. */
#ifndef MOBFUZZ_BASE_MEMORY_H
#define MOBFUZZ_BASE_MEMORY_H

#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. */
void *memory_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));
void *memory_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));

/* Returns the array, moved if need be, with *capacity at least needed. New items are zeroed. */
void *memory_grow(void *array, size_t *capacity, size_t needed, size_t item_size);

char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* A text that grows. All zero is empty, with no text yet. */
struct text_buffer {
    char *text;
    size_t size;
    size_t capacity;
};

void text_append(struct text_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A stream that writes into memory. text_stream_end closes it and returns the text, to be freed. */
struct text_stream {
    FILE *out;
    char *text;
    size_t size;
};

void text_stream_begin(struct text_stream *stream);
char *text_stream_end(struct text_stream *stream);

/* For an allocation that has failed inside the C library. */
_Noreturn void memory_run_out(void);

#endif
