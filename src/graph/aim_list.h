/* What --aim was given, before any program is known. A diff is read once, so it may be a pipe. */
#ifndef MOBFUZZ_GRAPH_AIM_LIST_H
#define MOBFUZZ_GRAPH_AIM_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum aim_kind {
    AIM_FUNCTION,
    AIM_LINE,
    AIM_CHANGE, /* of a diff, whose files need not be part of the program */
};

struct aim_request {
    enum aim_kind kind;
    char *name; /* of the function or the file */
    uint32_t first_line;
    uint32_t last_line;
    bool is_added; /* other lines, if they have no code, stand for the next that has */
    char *witness; /* a line of the change's hunk, which tells its file from namesakes; or NULL */
};

/* All zero is an empty list. */
struct aim_list {
    bool is_given; /* though perhaps as an empty diff */
    struct aim_request *items;
    size_t count;
    size_t capacity;
};

/* Takes FUNCTION, FILE:LINE or the path of a diff. */
bool aim_list_add(struct aim_list *list, const char *word, struct error *err);

/* Adds each stretch of lines that a unified diff adds, and the line after each that it only
 * removes. False if the text is neither such a diff nor empty. Overwrites the text. */
bool aim_list_add_diff(struct aim_list *list, char *text);

void aim_list_free(struct aim_list *list);

#endif
