#include "tools/libfuzzer/merge.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/stop.h"
#include "config.h"
#include "tools/libfuzzer/corpus.h"
#include "tools/reduce/cover.h"

struct merge {
    const struct job *job;
    struct input_list inputs; /* those of the first folder come first */
    size_t initial_count;
    size_t max_bytes;

    /* For each edge, the buckets of the first folder, and those of all inputs. */
    uint8_t *initial;
    uint8_t *all;
    size_t new_edges;
    struct cover cover;
};

static void offer(struct merge *merge, size_t index, struct trace edges)
{
    uint32_t *lacking = memory_alloc(edges.count, sizeof *lacking);
    uint32_t count = 0;
    for (const uint32_t *cell = edges.cells; cell < edges.cells + edges.count; cell++) {
        uint32_t edge = cell_index(*cell);
        if (index < merge->initial_count)
            merge->initial[edge] |= cell_value(*cell);
        if (!(merge->initial[edge] & cell_value(*cell))) {
            lacking[count++] = *cell;
            merge->new_edges += !merge->all[edge];
        }
        merge->all[edge] |= cell_value(*cell);
    }
    cover_offer(&merge->cover, index, (struct trace){ lacking, count });
    free(lacking);
}

/* Runs a batch of the inputs from *next on. Each fault is saved right after its report. */
static bool run_some(struct merge *merge, struct executor *executor, struct batch *batch,
                     size_t *next, struct error *err)
{
    size_t indexes[BATCH_RUNS] = { 0 };
    batch_clear(batch);
    for (; *next < merge->inputs.count && !batch_is_full(batch); ++*next) {
        size_t size;
        uint8_t *bytes = corpus_read(&merge->inputs.files[*next], merge->max_bytes, &size);
        indexes[batch->count] = *next;
        if (bytes)
            batch_add(batch, bytes, size, RUN_WANT_TRACE);
        free(bytes);
    }
    for (size_t i = 0; i < batch->count && !stop_requested();) {
        if (!executor_run_some(executor, batch, err))
            return false;
        for (; i < batch->done; i++) {
            if (batch->runs[i].result.outcome == OUTCOME_OK)
                offer(merge, indexes[i], batch->runs[i].result.edges);
            else
                fault_save(&merge->job->flags, &batch->runs[i]);
        }
    }
    return true;
}

static bool run_all(struct merge *merge, const struct settings *settings, struct error *err)
{
    struct executor *executor = executor_start(&settings->target, err);
    struct batch batch = { .timeout_ms = settings->hang_timeout_ms };
    bool ok = executor != NULL;
    for (size_t next = 0; ok && next < merge->inputs.count && !stop_requested();)
        ok = run_some(merge, executor, &batch, &next, err);
    if (ok && executor_status(executor)->map_edges == 0) {
        error_set(err, "No instrumentation detected", "%s has no edges", settings->target.argv[0]);
        ok = error_remedy(err, "compile its sources with afl-clang-fast too");
    }
    batch_free(&batch);
    executor_stop(executor);
    return ok;
}

static bool add_chosen(struct merge *merge, struct error *err)
{
    bool *keep = memory_alloc(merge->inputs.count, sizeof *keep);
    cover_choose(&merge->cover, keep);
    size_t added = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < merge->inputs.count; i++) {
        size_t size;
        char *path = NULL;
        uint8_t *bytes =
            keep[i] ? corpus_read(&merge->inputs.files[i], merge->max_bytes, &size) : NULL;
        ok = !bytes || corpus_add(merge->job->flags.paths[0], bytes, size, &path, err);
        added += path != NULL;
        free(path);
        free(bytes);
    }
    free(keep);
    if (ok)
        fprintf(stderr,
                "MERGE-OUTER: %zu new files with %zu new features added; %zu new coverage edges\n",
                added, merge->cover.tuple_count, merge->new_edges);
    return ok;
}

static bool list_inputs(struct merge *merge, struct error *err)
{
    const struct libfuzzer_flags *flags = &merge->job->flags;
    if (!corpus_list(flags->paths[0], &merge->inputs, err))
        return false;
    merge->initial_count = merge->inputs.count;
    for (size_t i = 1; i < flags->path_count; i++)
        if (!corpus_list(flags->paths[i], &merge->inputs, err))
            return false;
    input_list_sort_by_size(&merge->inputs, merge->initial_count);
    fprintf(stderr, "MERGE-OUTER: %zu files, %zu in the initial corpus, 0 processed earlier\n",
            merge->inputs.count, merge->initial_count);
    return true;
}

int merge_corpora(const struct job *job, struct settings *settings, struct error *err)
{
    if (job->flags.path_count < 2) {
        fputs("INFO: Merge requires two or more corpus dirs\n", stderr);
        return EXIT_SUCCESS;
    }
    struct merge merge = {
        .job = job,
        .max_bytes = job->flags.max_len > 0 ? (size_t)job->flags.max_len : INPUT_MAX_BYTES,
        .initial = memory_alloc(MAP_MAX_EDGES, 1),
        .all = memory_alloc(MAP_MAX_EDGES, 1),
    };
    bool ok = list_inputs(&merge, err) && run_all(&merge, settings, err) &&
              (stop_requested() || add_chosen(&merge, err));
    cover_free(&merge.cover);
    free(merge.all);
    free(merge.initial);
    input_list_free(&merge.inputs);
    return ok ? EXIT_SUCCESS : JOB_FAILED;
}
