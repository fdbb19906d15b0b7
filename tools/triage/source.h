/* Reads the program's source files, as far as braces and keywords go. A file may be missing or out
 * of date, so every answer has a form that means "cannot tell". */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SOURCE_H
#define MOBFUZZ_TOOLS_TRIAGE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/triage/stack.h"

/* The files read so far. All zero is none. */
struct sources {
    void *files; /* a tsearch tree */
};

void sources_free(struct sources *sources);

bool source_is_there(struct sources *sources, const struct frame *frame);

/* Made of the line's code, and of how many lines of its function before it have the same. Without
 * the source it is the line's distance from the function's start. */
uint64_t source_mark(struct sources *sources, const struct frame *frame);

/* True if the function takes arguments and has no more statements than this. */
bool source_is_small(struct sources *sources, const struct frame *frame, unsigned statements);

/* True if every call of the function comes to the frame's line, and the line names that word. */
bool source_always_calls(struct sources *sources, const struct frame *frame, const char *word);

/* The line that begins the function's innermost loop around both of these, or 0. */
unsigned source_loop_around(struct sources *sources, const struct frame *frame, unsigned first,
                            unsigned last);

/* If the line is in a loop with no branches and no more statements than this, a mark for all of
 * that loop; else 0. A `while` goes on from where the last one ended, so those with the same
 * statements have the same mark. */
uint64_t source_walk_mark(struct sources *sources, const struct frame *frame, unsigned statements);

/* The numbered lines around the frame's, to be freed, or NULL. */
char *source_excerpt(struct sources *sources, const struct frame *frame, unsigned reach);

#endif
