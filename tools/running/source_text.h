/* The lines of a source file that a program's debug information names. */
#ifndef MOBFUZZ_TOOLS_RUNNING_SOURCE_TEXT_H
#define MOBFUZZ_TOOLS_RUNNING_SOURCE_TEXT_H

#include <stddef.h>
#include <stdint.h>

struct source_text {
    char *bytes;
    size_t *starts; /* of each line, from line 1 at [1], and then of the end */
    uint32_t line_count;
};

/* All zero unless the path is that of a regular file that can be read. */
struct source_text source_text_read(const char *path);
void source_text_free(struct source_text *text);

/* One of its lines, to be freed. It lacks its end, and a very long one is cut. */
char *source_text_line(const struct source_text *text, uint32_t line);

#endif
