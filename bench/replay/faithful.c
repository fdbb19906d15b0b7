/* Usage: faithful CORPUS PROGRAM [ARGUMENT...]
 *
 * Runs a corpus through the untouched program, then under -Q with the default executor, and then
 * untouched again. For each input it prints "same" if -Q gave the same output and status, "varies"
 * if the untouched program disagreed with itself, or "differs"; and then the file's path. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "executor/executor.h"

#define TIMEOUT_MS 10000

struct behaviour {
    struct run_result result;
    char *text[2]; /* of stdout and stderr */
    size_t size[2];
};

static void take_output(struct behaviour *behaviour, int stream)
{
    int fd = STDOUT_FILENO + stream;
    size_t size = behaviour->size[stream] = (size_t)lseek(fd, 0, SEEK_END);
    behaviour->text[stream] = memory_alloc(size + 1, 1);
    if (pread(fd, behaviour->text[stream], size, 0) < 0 || ftruncate(fd, 0) != 0)
        abort();
}

static bool run_all(const struct target_config *config, const struct input_list *inputs,
                    struct behaviour *behaviours, struct error *err)
{
    struct executor *executor = executor_start(config, err);
    struct batch batch = { .timeout_ms = TIMEOUT_MS };
    bool ok = executor != NULL;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        size_t size = 0;
        uint8_t *input = file_read(inputs->files[i].path, RUN_MAX_INPUT_BYTES, &size, err);
        batch_clear(&batch);
        batch_add(&batch, input, size, 0);
        ok = input && executor_run(executor, &batch, err);
        behaviours[i].result = batch.runs[0].result;
        take_output(&behaviours[i], 0);
        take_output(&behaviours[i], 1);
        free(input);
    }
    batch_free(&batch);
    executor_stop(executor);
    return ok;
}

/* The executor's checks run some inputs again, so the text may be there several times. */
static bool repeats(const char *text, size_t size, const char *once, size_t once_size)
{
    size_t done = 0;
    while (once_size && size - done >= once_size && memcmp(text + done, once, once_size) == 0)
        done += once_size;
    return done == size && size >= once_size;
}

static bool agree(const struct behaviour *a, const struct behaviour *untouched)
{
    return a->result.outcome == untouched->result.outcome &&
           a->result.signal == untouched->result.signal &&
           a->result.exit_code == untouched->result.exit_code &&
           repeats(a->text[0], a->size[0], untouched->text[0], untouched->size[0]) &&
           repeats(a->text[1], a->size[1], untouched->text[1], untouched->size[1]);
}

static bool compare(struct target_config config, const struct input_list *inputs, FILE *verdicts,
                    struct error *err)
{
    struct behaviour *passes[3];
    bool ok = true;
    for (int pass = 0; pass < 3; pass++) {
        config.qemu = pass == 1;
        config.uninstrumented = !config.qemu;
        config.translator = config.qemu ? TRANSLATOR_BUILT_IN : TRANSLATOR_AUTO;
        passes[pass] = memory_alloc(inputs->count, sizeof **passes);
        ok = ok && run_all(&config, inputs, passes[pass], err);
    }
    for (size_t i = 0; ok && i < inputs->count; i++)
        fprintf(verdicts, "%s %s\n",
                agree(&passes[1][i], &passes[0][i])   ? "same"
                : agree(&passes[2][i], &passes[0][i]) ? "differs"
                                                      : "varies",
                inputs->files[i].path);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: %s CORPUS PROGRAM [ARGUMENT...]\n", argv[0]);
        return EXIT_FAILURE;
    }
    struct target_config config = { .argv = argv + 2, .show_output = true };
    for (int i = 3; i < argc; i++)
        if (strstr(argv[i], "@@"))
            config.input_path = "input"; /* programs print its name */

    FILE *verdicts = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    log_use_stream(verdicts);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        dup2(memfd_create("output", MFD_CLOEXEC), fd);
        fcntl(fd, F_SETFL, O_APPEND);
    }
    struct input_list inputs = { 0 };
    struct error err;
    bool ok = folder_find_inputs(argv[1], RUN_MAX_INPUT_BYTES, NULL, &inputs, &err) &&
              compare(config, &inputs, verdicts, &err);
    dup2(fileno(verdicts), STDERR_FILENO);
    return ok ? EXIT_SUCCESS : error_report(&err);
}
