/* What is known of one crash, and how it is read from the report of a sanitizer or libcrashtrace.
 */
#ifndef MOBFUZZ_TOOLS_TRIAGE_CRASH_H
#define MOBFUZZ_TOOLS_TRIAGE_CRASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct frame {
    char *module;
    uint64_t offset;

    /* Set by symbols.h. Without a symbol, the function is the module's name and the offset. */
    char *function;
    char *file; /* NULL if unknown */
    unsigned line;
    char *key; /* the function, a newline and the file, which tells static namesakes apart */
};

/* All zero is empty. */
struct crash {
    char kind[64];        /* lower-case words joined by hyphens, such as "heap-buffer-overflow" */
    char access[32];      /* such as "WRITE of size 4", or "" */
    bool has_sanitizer;   /* the build has; for the caller to set */
    bool is_recoverable;  /* left to itself, the sanitizer reports it and goes on */
    struct frame *frames; /* the innermost first */
    size_t frame_count;
    size_t frame_capacity;
};

#define KIND_STACK_OVERFLOW "stack-overflow"
#define KIND_OUT_OF_MEMORY  "out-of-memory"

/* Takes any text, and reads its first kind and its first stack. What it lacks is left empty. */
struct crash crash_parse(const char *report);

/* Names the kind after a signal, or after an exit status if that is 0. */
void crash_set_kind(struct crash *crash, int signal, int exit_code);

bool crash_is_overflow(const struct crash *crash);

/* Takes over the frame's strings, and makes its key. */
void crash_add_frame(struct crash *crash, struct frame frame);
void crash_free(struct crash *crash);

#endif
