#include "corpus/publish.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/pareto.h"
#include "corpus/layout.h"
#include "feedback/objectives.h"

enum marker { MARKER_DETERMINISTIC, MARKER_REDUNDANT, MARKER_VARIABLE, MARKER_COUNT };

static const char *const marker_folders[MARKER_COUNT] = {
    [MARKER_DETERMINISTIC] = DETERMINISTIC_MARKERS,
    [MARKER_REDUNDANT] = REDUNDANT_MARKERS,
    [MARKER_VARIABLE] = VARIABLE_MARKERS,
};

static unsigned markers_wanted(const struct entry *entry)
{
    return (unsigned)entry->deterministic_done << MARKER_DETERMINISTIC |
           (unsigned)!entry->favoured << MARKER_REDUNDANT |
           (unsigned)entry->variable << MARKER_VARIABLE;
}

static bool link_marker(const char *path, const struct entry *entry)
{
    char *target = path_join("../..", entry->name);
    bool linked = symlink(target, path) == 0;
    free(target);
    return linked;
}

static bool set_marker(const struct output *output, const struct entry *entry, enum marker marker,
                       bool wanted, struct error *err)
{
    char *place = text_format("queue/%s/%s", marker_folders[marker], entry->name);
    char *path = path_join(output->path, place);
    bool ok = true;
    if (!wanted)
        ok = file_remove(path, err);
    else if (!path_exists(path) && !(marker == MARKER_VARIABLE && link_marker(path, entry)))
        ok = output_write(output, place, "", 0, err);
    free(path);
    free(place);
    return ok;
}

static bool publish_markers(const struct output *output, struct entry *entry, struct error *err)
{
    unsigned wanted = markers_wanted(entry);
    unsigned changed = entry->published ? wanted ^ entry->markers : ~0u;
    for (enum marker marker = 0; marker < MARKER_COUNT; marker++) {
        if ((changed >> marker & 1) &&
            !set_marker(output, entry, marker, wanted >> marker & 1, err))
            return false;
    }
    entry->markers = (uint8_t)wanted;
    entry->published = true;
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp((*(const struct entry *const *)a)->name, (*(const struct entry *const *)b)->name);
}

/* The entries on the front, by name. */
struct front {
    const struct entry **entries;
    size_t count;
};

static struct front find_front(const struct queue *queue, combination objectives)
{
    struct front front = { .entries = memory_alloc(queue->usable, sizeof(struct entry *)) };
    struct objective_values *points = memory_alloc(queue->usable, sizeof *points);
    size_t *places = memory_alloc(queue->usable, sizeof *places);
    size_t point_count = 0;
    for (size_t i = 0; i < queue->count; i++) {
        if (entry_is_usable(queue->entries[i])) {
            front.entries[point_count] = queue->entries[i];
            points[point_count++] = queue->entries[i]->values;
        }
    }

    front.count = pareto_front(points, point_count, objectives, places);
    for (size_t i = 0; i < front.count; i++)
        front.entries[i] = front.entries[places[i]];
    qsort(front.entries, front.count, sizeof(struct entry *), compare_entries);
    free(places);
    free(points);
    return front;
}

static bool front_has(const struct front *front, char *name)
{
    const struct entry *wanted = &(struct entry){ .name = name };
    return bsearch(&wanted, front->entries, front->count, sizeof(struct entry *), compare_entries);
}

static bool remove_beaten(const char *folder, const struct front *front, struct error *err)
{
    struct name_list list;
    bool ok = folder_list(folder, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        uint32_t id;
        if (!name_read_id(list.names[i], &id) || front_has(front, list.names[i]))
            continue;
        char *path = path_join(folder, list.names[i]);
        ok = file_remove(path, err);
        free(path);
    }
    name_list_free(&list);
    return ok;
}

/* Trimming gives an entry a new file, so an existing link may be out of date. An entry whose file
 * the user has deleted is no reason to stop. */
static bool link_to_front(const struct output *output, const char *name, struct error *err)
{
    char *source = output_path(output, "queue/%s", name);
    char *path = output_path(output, "pareto/%s", name);
    bool ok = path_same_file(source, path) || !path_exists(source) ||
              (file_remove(path, err) && file_link_or_copy(source, path, err));
    free(path);
    free(source);
    return ok;
}

static bool write_front_table(const struct output *output, const struct front *front,
                              combination objectives, struct error *err)
{
    struct text_buffer table = { 0 };
    text_append(&table, "id");
    for (unsigned objective = 0; objective < objective_count(); objective++)
        if (combination_has(objectives, objective))
            text_append(&table, ",%s", objective_at(objective)->name);
    for (size_t i = 0; i < front->count; i++) {
        text_append(&table, "\n%u", front->entries[i]->id);
        for (unsigned objective = 0; objective < objective_count(); objective++)
            if (combination_has(objectives, objective))
                text_append(&table, ",%.10g", front->entries[i]->values.value[objective]);
    }
    text_append(&table, "\n");
    bool written = output_write(output, FRONT_FILE, table.text, table.size, err);
    free(table.text);
    return written;
}

static bool publish_front(struct queue *queue, combination objectives, struct error *err)
{
    struct front front = find_front(queue, objectives);
    queue->front_size = front.count;
    char *folder = output_path(queue->output, "pareto");
    bool ok = folder_create(folder, err);
    for (size_t i = 0; ok && i < front.count; i++)
        ok = link_to_front(queue->output, front.entries[i]->name, err);
    ok = ok && remove_beaten(folder, &front, err) &&
         write_front_table(queue->output, &front, objectives, err);
    free(folder);
    free(front.entries);
    return ok;
}

bool publish_queue(struct queue *queue, combination objectives, struct error *err)
{
    for (size_t i = 0; i < queue->count; i++) {
        if (!publish_markers(queue->output, queue->entries[i], err))
            return false;
    }
    return publish_front(queue, objectives, err);
}
