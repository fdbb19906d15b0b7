#include "tools/reduce/map_file.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "protocol/seen.h"
#include "tools/running/user_files.h"

#define LINE_MAX_BYTES sizeof "16777215:8\n"

static char *as_text(struct trace edges, const struct map_style *style, size_t *size)
{
    char *text = memory_alloc(edges.count, LINE_MAX_BYTES);
    *size = 0;
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t edge = cell_index(edges.cells[i]);
        int bucket = style->ignore_counts ? 1 : 32 - __builtin_clz(cell_value(edges.cells[i]));
        char *line = text + *size;
        *size += style->format == MAP_TUPLES
                     ? (size_t)snprintf(line, LINE_MAX_BYTES, "%d%u\n", bucket, edge)
                     : (size_t)snprintf(line, LINE_MAX_BYTES, "%06u:%d\n", edge, bucket);
    }
    return text;
}

static char *as_binary(struct trace edges, const struct map_style *style, size_t *size)
{
    *size = MAX(style->map_edges, AFL_MAP_BYTES);
    char *map = memory_alloc(*size, 1);
    for (uint32_t i = 0; i < edges.count; i++)
        map[cell_index(edges.cells[i])] =
            (char)(style->ignore_counts ? 1 : cell_value(edges.cells[i]));
    return map;
}

bool map_file_write(const char *path, struct trace edges, const struct map_style *style,
                    struct error *err)
{
    size_t size;
    char *bytes =
        style->format == MAP_BINARY ? as_binary(edges, style, &size) : as_text(edges, style, &size);
    bool ok = write_result(path, bytes, size, err);
    free(bytes);
    return ok;
}
