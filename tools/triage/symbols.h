/* Turns addresses into functions and source lines, through one llvm-symbolizer that keeps running.
 */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SYMBOLS_H
#define MOBFUZZ_TOOLS_TRIAGE_SYMBOLS_H

#include <stdio.h>
#include <sys/types.h>

#include "tools/triage/stack.h"

struct symbols {
    pid_t id; /* 0 if there is no symbolizer */
    FILE *questions;
    FILE *answers;
    void *known; /* a tsearch tree of answers */
};

/* Warns if there is no symbolizer; frames are then named by their addresses. */
void symbols_open(struct symbols *symbols);
void symbols_close(struct symbols *symbols);

/* Names the frames, and adds one for each function that was inlined. */
void symbols_resolve(struct symbols *symbols, struct stack *stack);

/* A copy of the report, to be freed, with names for all its frames. */
char *symbols_name_report(struct symbols *symbols, const char *report);

#endif
