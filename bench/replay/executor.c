/* Usage: replay EXECUTOR CORPUS SECONDS PROGRAM [ARGUMENT...]
 *
 * Runs a corpus through one executor again and again, and prints the executor that did the work
 * and the microseconds for each run. A first, untimed pass marks the corpus as seen, so that the
 * timed runs cost what a campaign's usual run does: nothing is new, and no trace comes back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/folder.h"
#include "executor/executor.h"
#include "feedback/feedback.h"

#define TIMEOUT_MS 1000

static bool load_corpus(const char *folder, struct batch *corpus, struct error *err)
{
    struct input_list list = { 0 };
    bool ok = folder_find_inputs(folder, RUN_MAX_INPUT_BYTES, NULL, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        size_t size = 0;
        uint8_t *input = file_read(list.files[i].path, RUN_MAX_INPUT_BYTES, &size, err);
        ok = input != NULL;
        if (ok)
            batch_add(corpus, input, size, 0);
        free(input);
    }
    input_list_free(&list);
    return ok && (corpus->count > 0 || error_set(err, "No inputs", "%s is empty", folder));
}

static bool run_corpus(struct executor *executor, const struct batch *corpus,
                       struct feedback *feedback, struct error *err)
{
    struct batch batch = { .timeout_ms = TIMEOUT_MS };
    bool ok = true;
    for (size_t next = 0; ok && next < corpus->count; batch_clear(&batch)) {
        for (; next < corpus->count && !batch_is_full(&batch); next++)
            batch_add(&batch, corpus->runs[next].input, corpus->runs[next].size, 0);
        ok = executor_run(executor, &batch, err);
        for (size_t i = 0; i < batch.done; i++)
            feedback_evaluate(feedback, &batch.runs[i].result);
    }
    batch_free(&batch);
    return ok;
}

static bool time_corpus(struct executor *executor, const struct batch *corpus, double seconds,
                        struct error *err)
{
    struct feedback feedback;
    feedback_init(&feedback, executor_seen(executor), COMBINATION_LIMIT - 1);
    bool ok = run_corpus(executor, corpus, &feedback, err);

    uint64_t start_ns = clock_now_ns();
    double runs = 0;
    double elapsed_ns = 0;
    while (ok && elapsed_ns <= seconds * NS_PER_SECOND) {
        ok = run_corpus(executor, corpus, &feedback, err);
        runs += (double)corpus->count;
        elapsed_ns = (double)(clock_now_ns() - start_ns);
    }
    if (ok)
        printf("%s %.3f\n", executor_kind_names[executor_status(executor)->kind],
               elapsed_ns / NS_PER_US / runs);
    feedback_free(&feedback);
    return ok;
}

static enum executor_kind executor_named(const char *name)
{
    enum executor_kind kind = EXECUTOR_AUTO;
    while (kind < EXECUTOR_KIND_COUNT && strcmp(name, executor_kind_names[kind]) != 0)
        kind++;
    return kind;
}

int main(int argc, char **argv)
{
    if (argc < 5 || executor_named(argv[1]) == EXECUTOR_KIND_COUNT) {
        fprintf(stderr, "usage: %s EXECUTOR CORPUS SECONDS PROGRAM [ARGUMENT...]\n", argv[0]);
        return EXIT_FAILURE;
    }
    struct target_config config = { .executor = executor_named(argv[1]), .argv = argv + 4 };
    struct batch corpus = { 0 };
    struct error err;
    struct executor *executor =
        load_corpus(argv[2], &corpus, &err) ? executor_start(&config, &err) : NULL;
    bool ok = executor && time_corpus(executor, &corpus, strtod(argv[3], NULL), &err);
    executor_stop(executor);
    batch_free(&corpus);
    return ok ? EXIT_SUCCESS : error_report(&err);
}
