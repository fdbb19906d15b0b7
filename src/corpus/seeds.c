#include "corpus/seeds.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "corpus/earlier_run.h"
#include "corpus/layout.h"

/* A folder of inputs, and what to do with them. */
struct source {
    const char *path;
    struct rng *shuffle;
    bool is_own_queue;  /* a file with an id is an entry where it lies */
    bool remove_copied; /* once the queue has a file's bytes, the file goes */
};

static bool has_id(const struct listed_file *file, uint32_t *id)
{
    return name_read_id(file->name, id) && !strchr(file->name, '/');
}

/* Files with ids come first, and by number: id:1000000 follows id:999999. */
static int compare_files(const void *a, const void *b)
{
    uint32_t id;
    uint32_t first = has_id(a, &id) ? id : UINT32_MAX;
    uint32_t second = has_id(b, &id) ? id : UINT32_MAX;
    if (first != second)
        return first < second ? -1 : 1;
    return strcmp(((const struct listed_file *)a)->name, ((const struct listed_file *)b)->name);
}

static void put_in_order(struct input_list *list, struct rng *shuffle)
{
    if (list->count > 1)
        qsort(list->files, list->count, sizeof *list->files, compare_files);
    for (size_t left = list->count; shuffle && left > 1; left--) {
        struct listed_file *picked = &list->files[rng_below(shuffle, left)];
        struct listed_file last = list->files[left - 1];
        list->files[left - 1] = *picked;
        *picked = last;
    }
}

static bool had_deterministic_stage(const struct source *source, const struct listed_file *file)
{
    char *marker = text_format("%s/" DETERMINISTIC_MARKERS "/%s", source->path, file->name);
    bool marked = path_exists(marker);
    free(marker);
    return marked;
}

/* Returns the name that the seed now has in queue/, or NULL. */
static char *link_into_queue(const struct queue *queue, const struct listed_file *file,
                             const uint8_t *bytes, size_t size, struct error *err)
{
    struct origin origin = { .seed = path_name(file->path) };
    char *name = name_for_entry(queue->next_id, &origin, false);
    char *place = path_join("queue", name);
    char *path = path_join(queue->output->path, place);
    bool saved = linkat(AT_FDCWD, file->path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ||
                 output_write(queue->output, place, bytes, size, err);
    free(path);
    free(place);
    if (saved)
        return name;
    free(name);
    return NULL;
}

static bool load_file(struct queue *queue, const struct source *source,
                      const struct listed_file *file, size_t *repeats, struct error *err)
{
    size_t size;
    uint8_t *bytes = file_read(file->path, INPUT_MAX_BYTES, &size, err);
    if (!bytes || size == 0) {
        log_warning("Skipping %s: %s", file->path, bytes ? "it has become empty" : err->cause);
        free(bytes);
        return true;
    }

    uint32_t id;
    bool in_place = source->is_own_queue && has_id(file, &id);
    if (!in_place && queue_has_content(queue, bytes, size)) {
        ++*repeats;
        free(bytes);
    } else {
        char *name =
            in_place ? text_copy(file->name) : link_into_queue(queue, file, bytes, size, err);
        if (!name) {
            free(bytes);
            return false;
        }
        struct entry *entry = queue_adopt(queue, name, in_place ? id : queue->next_id, bytes, size);
        entry->deterministic_done = had_deterministic_stage(source, file);
    }
    return !source->remove_copied || file_remove(file->path, err);
}

static bool load_source(struct queue *queue, const struct source *source, struct error *err)
{
    struct input_list list = { 0 };
    bool ok =
        folder_find_inputs(source->path, INPUT_MAX_BYTES, queue->output->config.folder, &list, err);
    put_in_order(&list, source->shuffle);

    size_t count = source->is_own_queue ? list.count : MIN(list.count, queue->seed_limit);
    if (count < list.count)
        log_warning("Using only %zu of the %zu files in %s. afl-cmin can choose the best.", count,
                    list.count, source->path);

    size_t repeats = 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = load_file(queue, source, &list.files[i], &repeats, err);

    if (ok && list.empty > 0)
        log_warning("Skipped %zu empty file(s) in %s", list.empty, source->path);
    if (ok && repeats > 0)
        log_step("Skipped %zu file(s) in %s that repeat another", repeats, source->path);
    input_list_free(&list);
    return ok;
}

static bool load_own_queue(struct queue *queue, struct error *err)
{
    char *path = output_path(queue->output, "queue");
    /* A file that cannot be loaded still has its id. */
    names_count_ids(path, &queue->next_id);
    bool ok = load_source(queue, &(struct source){ .path = path, .is_own_queue = true }, err);
    free(path);
    return ok;
}

/* Either folder may be the incomplete one, so take the inputs of both. */
static bool load_interrupted_resume(struct queue *queue, struct error *err)
{
    char *path = path_join(queue->output->resumed_folder, INTERRUPTED_RESUME);
    /* Left behind, it would replace the whole queue if AFL were to resume this folder. */
    struct source source = { .path = path, .remove_copied = queue->output->in_place };
    bool ok =
        !path_is_folder(path) || (load_source(queue, &source, err) &&
                                  (!source.remove_copied || earlier_run_drop_markers(path, err)));
    free(path);
    return ok;
}

bool seeds_load(struct queue *queue, struct rng *shuffle, struct error *err)
{
    const struct output *output = queue->output;
    struct source seeds = { .path = output->seed_path, .shuffle = shuffle };
    if (output->in_place && !load_own_queue(queue, err))
        return false;
    /* A campaign whose resume was interrupted may have no queue/. */
    bool has_seeds = seeds.path && (!output->resumed_folder || path_exists(seeds.path));
    if (has_seeds && !load_source(queue, &seeds, err))
        return false;
    return !output->resumed_folder || load_interrupted_resume(queue, err);
}
