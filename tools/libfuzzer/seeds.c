#include "tools/libfuzzer/seeds.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "tools/libfuzzer/corpus.h"

/* Without -max_len, unless a seed is longer. */
#define USUAL_MAX_LEN 4096u

#define SEED_LIST_MAX_BYTES (64u << 20)

static bool list_seed_inputs(const char *value, struct input_list *list, struct error *err)
{
    size_t size;
    char *names = value[0] == '@' ? (char *)file_read(value + 1, SEED_LIST_MAX_BYTES, &size, err)
                                  : text_copy(value);
    bool ok = names != NULL;
    for (char *rest = names, *name; ok && (name = strsep(&rest, ",\r\n"));)
        ok = !*name || corpus_list(name, list, err);
    free(names);
    return ok;
}

static bool list_seeds(const struct job *job, struct input_list *list, struct error *err)
{
    const struct libfuzzer_flags *flags = &job->flags;
    for (size_t i = 0; i < flags->path_count; i++) {
        size_t before = list->count;
        if (!corpus_list(flags->paths[i], list, err))
            return false;
        if (!job->shared_tally)
            fprintf(stderr, "INFO: %8zu files found in %s\n", list->count - before,
                    flags->paths[i]);
    }
    return !flags->seed_inputs || list_seed_inputs(flags->seed_inputs, list, err);
}

static void describe(const struct job *job, const struct input_list *list, size_t max_bytes)
{
    size_t total = 0;
    for (size_t i = 0; i < list->count; i++)
        total += list->files[i].size;
    if (job->flags.max_len <= 0)
        fprintf(stderr,
                "INFO: -max_len is not provided; libFuzzer will not generate inputs larger than "
                "%zu bytes\n",
                max_bytes);
    if (list->count == 0)
        fputs("INFO: A corpus is not provided, starting from an empty corpus\n", stderr);
    else
        fprintf(stderr,
                "INFO: seed corpus: files: %zu min: %zub max: %zub total: %zub rss: %ldMb\n",
                list->count, list->files[0].size, list->files[list->count - 1].size, total,
                libfuzzer_peak_mib());
}

/* The name keeps the seeds in order, and says in a warning which one is meant. */
static bool write_seed(const struct settings *settings, size_t index, const char *name,
                       const uint8_t *bytes, size_t size, struct error *err)
{
    char *path = text_format("%s/%08zu-%.100s", settings->input, index, name);
    bool ok = file_write(path, bytes, size, err);
    free(path);
    return ok;
}

static bool copy_seeds(const struct settings *settings, const struct input_list *list,
                       struct error *err)
{
    size_t copied = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < list->count && !stop_requested(); i++) {
        size_t size;
        uint8_t *bytes = corpus_read(&list->files[i], settings->mutation.max_bytes, &size);
        if (bytes)
            ok = write_seed(settings, copied++, path_name(list->files[i].path), bytes, size, err);
        free(bytes);
    }
    return copied > 0 ? ok : write_seed(settings, 0, "newline", (const uint8_t *)"\n", 1, err);
}

bool seeds_gather(const struct job *job, struct settings *settings, struct error *err)
{
    struct input_list list = { 0 };
    bool ok = list_seeds(job, &list, err);
    input_list_sort_by_size(&list, 0);
    size_t longest = list.count > 0 ? list.files[list.count - 1].size : 0;
    struct mutation_settings *mutation = &settings->mutation;
    mutation->max_bytes = job->flags.max_len > 0
                              ? (uint32_t)job->flags.max_len
                              : (uint32_t)CLAMP(longest, USUAL_MAX_LEN, INPUT_MAX_BYTES);
    mutation->min_bytes = MIN(mutation->min_bytes, mutation->max_bytes);
    if (ok && !job->shared_tally)
        describe(job, &list, mutation->max_bytes);
    ok = ok && copy_seeds(settings, &list, err);
    input_list_free(&list);
    return ok;
}
