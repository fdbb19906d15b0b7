#include "tools/libfuzzer/minimize.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sha1.h"
#include "config.h"
#include "tools/reduce/shrink.h"

/* Without -runs or -max_total_time. */
#define USUAL_SECONDS 600

struct minimizer {
    const struct job *job;
    struct executor *executor;
    uint32_t timeout_ms;
    uint64_t fault;
    uint64_t deadline_ms;
    uint64_t runs_in_vain;
    bool has_failed;
    struct error *err;
};

/* Of what follows the label's first appearance, up to one of the enders. */
static uint64_t hash_after(struct output_tail tail, const char *label, const char *enders)
{
    const char *start = tail.size ? memmem(tail.bytes, tail.size, label, strlen(label)) : NULL;
    if (!start)
        return 0;
    const char *end = start += strlen(label);
    while (end < tail.bytes + tail.size && !strchr(enders, *end))
        end++;
    return hash_bytes(start, (size_t)(end - start));
}

/* 0 if the run ended well. A leak's summary begins with its size, which may change. */
static uint64_t fault_hash(const struct job *job, const struct run_result *result)
{
    if (result->outcome == OUTCOME_OK)
        return 0;
    struct fault fault = fault_of(&job->flags, result);
    const uint64_t parts[] = { fault.kind, (uint64_t)fault.status,
                               hash_after(result->stderr_tail, "Sanitizer: ", " \n0123456789"),
                               hash_after(result->stderr_tail, "DEDUP_TOKEN: ", "\n") };
    return hash_bytes(parts, sizeof parts);
}

static bool run_fresh(struct minimizer *minimizer, struct batch *batch)
{
    batch->fresh = true;
    batch->timeout_ms = minimizer->timeout_ms;
    minimizer->has_failed = !executor_run(minimizer->executor, batch, minimizer->err);
    return batch->done == batch->count;
}

/* As in libFuzzer, -runs limits the runs since the last success. */
static bool oracle(void *context, struct batch *candidates, bool *same)
{
    struct minimizer *minimizer = context;
    int64_t runs = minimizer->job->flags.runs;
    if (clock_now_ms() >= minimizer->deadline_ms || job_should_wrap_up(minimizer->job) ||
        (runs > 0 && minimizer->runs_in_vain >= (uint64_t)runs) ||
        !run_fresh(minimizer, candidates))
        return false;
    for (size_t i = 0; i < candidates->count; i++) {
        same[i] = fault_hash(minimizer->job, &candidates->runs[i].result) == minimizer->fault;
        minimizer->runs_in_vain = same[i] ? 0 : minimizer->runs_in_vain + 1;
    }
    return true;
}

static void cleanse(struct shrink *shrink)
{
    static const uint8_t blanks[] = { ' ', 0xff };
    struct batch batch = { 0 };
    bool goes_on = true;
    for (uint8_t *byte = shrink->bytes; goes_on && byte < shrink->bytes + shrink->size; byte++) {
        uint8_t original = *byte;
        bool same = memchr(blanks, original, sizeof blanks) != NULL;
        for (size_t i = 0; goes_on && !same && i < sizeof blanks; i++) {
            *byte = blanks[i];
            batch_clear(&batch);
            batch_add(&batch, shrink->bytes, shrink->size, 0);
            goes_on = oracle(shrink->context, &batch, &same);
        }
        *byte = same ? *byte : original;
    }
    batch_free(&batch);
}

static bool learn_fault(struct minimizer *minimizer, const struct shrink *shrink)
{
    const char *path = minimizer->job->flags.paths[0];
    fprintf(stderr, "CRASH_MIN: minimizing crash input: '%s' (%zu bytes)\n", path, shrink->size);
    struct batch batch = { 0 };
    batch_add(&batch, shrink->bytes, shrink->size, 0);
    if (run_fresh(minimizer, &batch)) {
        minimizer->fault = fault_hash(minimizer->job, &batch.runs[0].result);
        fault_explain(&minimizer->job->flags, &batch.runs[0].result);
        if (!minimizer->fault)
            fprintf(stderr, "ERROR: the input %s did not crash\n", path);
    }
    batch_free(&batch);
    return minimizer->fault != 0;
}

/* Whatever ends the work, the best so far is written. */
static int shrink_and_write(struct minimizer *minimizer, struct shrink *shrink)
{
    const struct libfuzzer_flags *flags = &minimizer->job->flags;
    struct sha1 original = sha1_of(shrink->bytes, shrink->size);
    size_t original_size = shrink->size;
    if (flags->minimize_crash)
        shrink_input(shrink);
    else
        cleanse(shrink);

    bool is_better = shrink->size < original_size || flags->exact_artifact_path;
    char *path = is_better ? artifact_write(flags, "minimized-from", original.hex, shrink->bytes,
                                            shrink->size)
                           : text_copy(flags->paths[0]);
    int status = path ? EXIT_SUCCESS : EXIT_FAILURE;
    if (path && flags->minimize_crash)
        fprintf(stderr, "CRASH_MIN: failed to minimize beyond %s (%zu bytes), exiting\n", path,
                shrink->size);
    free(path);
    return status;
}

static bool check_request(const struct libfuzzer_flags *flags, struct error *err)
{
    if (flags->path_count != 1)
        error_set(err, "Wrong arguments", "there are %zu inputs to work on", flags->path_count);
    else if (!flags->minimize_crash && !flags->exact_artifact_path)
        error_set(err, "Wrong arguments", "-cleanse_crash has nowhere to write its result");
    else
        return true;
    return error_remedy(err, "give one crashing file, and -exact_artifact_path for the result");
}

/* It is made of functions' names. */
static bool wants_dedup_token(void)
{
    for (char **variable = environ; *variable; variable++)
        if (strstr(*variable, "dedup_token_length="))
            return true;
    return false;
}

static uint64_t deadline_ms(const struct libfuzzer_flags *flags)
{
    if (flags->max_total_time > 0 && flags->max_total_time < INT32_MAX)
        return clock_now_ms() + 1000 * (uint64_t)flags->max_total_time;
    return flags->runs > 0 ? UINT64_MAX : clock_now_ms() + UINT64_C(1000) * USUAL_SECONDS;
}

int minimize_crash(const struct job *job, struct settings *settings, struct error *err)
{
    struct minimizer minimizer = { .job = job,
                                   .timeout_ms = settings->hang_timeout_ms,
                                   .deadline_ms = deadline_ms(&job->flags),
                                   .err = err };
    struct shrink shrink = { .oracle = oracle, .context = &minimizer, .is_hurried = true };
    if (!check_request(&job->flags, err))
        return JOB_FAILED;
    settings->target.omits_symbols = !wants_dedup_token();
    settings->target.show_output = false;
    shrink.bytes = file_read(job->flags.paths[0], INPUT_MAX_BYTES, &shrink.size, err);
    minimizer.executor = shrink.bytes ? executor_start(&settings->target, err) : NULL;
    minimizer.has_failed = !minimizer.executor;

    int status = minimizer.executor && learn_fault(&minimizer, &shrink)
                     ? shrink_and_write(&minimizer, &shrink)
                     : EXIT_FAILURE;
    executor_stop(minimizer.executor);
    free(shrink.bytes);
    return minimizer.has_failed ? JOB_FAILED : status;
}
