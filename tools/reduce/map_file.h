/* The formats in which afl-showmap writes the edges of a run. */
#ifndef MOBFUZZ_TOOLS_REDUCE_MAP_FILE_H
#define MOBFUZZ_TOOLS_REDUCE_MAP_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/run.h"

enum map_format {
    MAP_TEXT,   /* a line per edge: six digits or more, a colon, and the bucket's number, 1 to 8 */
    MAP_TUPLES, /* a line per edge: the bucket's number, and straight after it the edge */
    MAP_BINARY, /* a byte per edge, with the bucket's bit; AFL's 65,536 bytes at the least */
};

struct map_style {
    enum map_format format;
    bool ignore_counts; /* every bucket is the first */
    uint32_t map_edges;
};

/* The path is as for write_result. Of a cell with several buckets, text shows the highest. */
bool map_file_write(const char *path, struct trace edges, const struct map_style *style,
                    struct error *err);

#endif
