/* A graph's places, by file and line. */
#ifndef MOBFUZZ_GRAPH_SOURCES_H
#define MOBFUZZ_GRAPH_SOURCES_H

#include "graph/graph.h"

struct source_file {
    const char *path;
    const struct node **places; /* at least one; a line that several functions share has several */
    size_t count;
};

/* In the order of their paths. */
struct source_files {
    struct source_file *files;
    size_t count;
    const struct node **places; /* of all */
    size_t place_count;
};

struct source_files source_files_of(const struct graph *graph);
void source_files_free(struct source_files *sources);

/* The index of the first place from that line on, or the count. */
size_t source_file_seek(const struct source_file *file, uint32_t line);

#endif
