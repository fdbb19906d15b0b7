/* A call stack, and how it is read from the report of a sanitizer or of libcrashtrace. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_STACK_H
#define MOBFUZZ_TOOLS_TRIAGE_STACK_H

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
    unsigned function_line; /* where the function begins */
    char *key; /* the function, a newline and the file, which tells static namesakes apart */

    /* Set by blame.h. It stands for the line, and stays the same when other lines are edited. */
    uint64_t mark;
};

/* All zero is empty. */
struct stack {
    struct frame *frames; /* the innermost first */
    size_t count;
    size_t capacity;
};

/* Takes over the frame's strings, and makes its key. */
void stack_add(struct stack *stack, struct frame frame);
void stack_drop_inner(struct stack *stack, size_t count);
void stack_free(struct stack *stack);

/* Adds the frame that a line of a report names, if it names one. */
void stack_read_line(struct stack *stack, const char *line);

/* Reads the next stack of a report, which it cuts into lines, and moves *rest past it. The heading
 * is the last line before it. False if there is no other. */
bool stack_read_next(char **rest, const char **heading, struct stack *stack);

/* True of main and of a harness, whose callers are of no interest. */
bool frame_is_entry(const struct frame *frame);

/* Without a C++ function's types, which can fill a page. To be freed. */
char *function_short_name(const char *function);

/* Such as "parse at parser.c:12". To be freed. */
char *frame_in_words(const struct frame *frame, bool with_folder);

#endif
