#include "graph/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static int compare_places(const void *a, const void *b)
{
    const struct node *one = *(const struct node *const *)a;
    const struct node *other = *(const struct node *const *)b;
    if (one->file != other->file)
        return strcmp(one->file, other->file);
    if (one->line != other->line)
        return one->line < other->line ? -1 : 1;
    return one < other ? -1 : one > other;
}

struct source_files source_files_of(const struct graph *graph)
{
    struct source_files sources = { .places =
                                        memory_alloc(graph->node_count, sizeof(struct node *)) };
    for (size_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].kind == NODE_PLACE)
            sources.places[sources.place_count++] = &graph->nodes[i];
    qsort(sources.places, sources.place_count, sizeof(struct node *), compare_places);

    size_t capacity = 0;
    for (size_t i = 0; i < sources.place_count; i++) {
        const char *path = sources.places[i]->file;
        if (i == 0 || path != sources.places[i - 1]->file) {
            sources.files =
                memory_grow(sources.files, &capacity, sources.count + 1, sizeof *sources.files);
            sources.files[sources.count++] = (struct source_file){ path, &sources.places[i], 0 };
        }
        sources.files[sources.count - 1].count++;
    }
    return sources;
}

void source_files_free(struct source_files *sources)
{
    free(sources->files);
    free(sources->places);
    *sources = (struct source_files){ 0 };
}

size_t source_file_seek(const struct source_file *file, uint32_t line)
{
    size_t low = 0;
    size_t high = file->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->places[middle]->line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
