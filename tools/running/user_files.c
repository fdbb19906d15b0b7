#include "tools/running/user_files.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "executor/batch.h"

#define LIST_MAX_BYTES (1u << 30)

static bool check_not_scratch(const char *path, const char *scratch_path, struct error *err)
{
    if (!scratch_path || !path_same_file(path, scratch_path))
        return true;
    error_set(err, "The -f file is also an input", "every run would overwrite %s", path);
    return error_remedy(err, "give -f another path");
}

uint8_t *read_one_input(const char *path, const char *scratch_path, size_t *size, struct error *err)
{
    if (!check_not_scratch(path, scratch_path, err))
        return NULL;
    uint8_t *bytes = file_read(path, RUN_MAX_INPUT_BYTES, size, err);
    if (!bytes || *size > 0)
        return bytes;
    free(bytes);
    error_set(err, "Zero-sized input file", "%s is empty", path);
    error_remedy(err, "give -i a file of at least one byte");
    return NULL;
}

static char *queue_or_itself(const char *folder)
{
    static const char *const queues[] = { "queue", "default/queue" };
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        char *queue = path_join(folder, queues[i]);
        if (path_is_folder(queue))
            return queue;
        free(queue);
    }
    return text_copy(folder);
}

static bool add_folder(const struct corpus_source *source, struct input_list *inputs,
                       struct error *err)
{
    char *folder = queue_or_itself(source->folder);
    bool ok = folder_find_inputs(folder, RUN_MAX_INPUT_BYTES, source->output, inputs, err);
    free(folder);

    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (path_name(inputs->files[i].path)[0] == '.')
            free(inputs->files[i].path);
        else
            inputs->files[kept++] = inputs->files[i];
    }
    inputs->count = kept;
    return ok;
}

static bool add_listed(const struct corpus_source *source, struct input_list *inputs,
                       struct error *err)
{
    size_t size;
    char *text = (char *)file_read(source->list_file, LIST_MAX_BYTES, &size, err);
    bool ok = text != NULL;
    for (char *rest = text; ok && rest;) {
        const char *path = strsep(&rest, "\r\n");
        if (*path)
            ok = folder_find_inputs(path, RUN_MAX_INPUT_BYTES, source->output, inputs, err);
    }
    free(text);
    return ok;
}

bool find_corpus(const struct corpus_source *source, struct input_list *inputs, struct error *err)
{
    inputs->keeps_empty = source->keeps_empty;
    if ((source->folder && !add_folder(source, inputs, err)) ||
        (source->list_file && !add_listed(source, inputs, err)))
        return false;
    if (inputs->count == 0) {
        error_set(err, "No inputs", "%s has no readable file of 1 byte to %u MiB",
                  source->folder ? source->folder : source->list_file, RUN_MAX_INPUT_BYTES >> 20);
        return error_remedy(err, "check the path");
    }
    if (inputs->empty > 0)
        log_step("Leaving out empty files: %zu", inputs->empty);
    for (size_t i = 0; i < inputs->count; i++)
        if (!check_not_scratch(inputs->files[i].path, source->scratch_path, err))
            return false;
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void leave_name(void *name)
{
    (void)name;
}

struct name_list flat_names(const struct input_list *inputs)
{
    struct name_list list = { .names = memory_alloc(inputs->count, sizeof *list.names),
                              .count = inputs->count,
                              .capacity = inputs->count };
    void *taken = NULL;
    size_t number = 1;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *own = path_name(inputs->files[i].path);
        char *name = text_copy(own);
        while (tfind(name, &taken, compare_names)) {
            free(name);
            name = text_format("%zu-%.*s", ++number, NAME_MAX - 21, own);
        }
        tsearch(name, &taken, compare_names);
        list.names[i] = name;
    }
    tdestroy(taken, leave_name);
    return list;
}
