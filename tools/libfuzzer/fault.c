#include "tools/libfuzzer/fault.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sha1.h"
#include "corpus/crash_report.h"
#include "tools/libfuzzer/corpus.h"

/* A longer input is not shown in the log. */
#define SHOWN_MAX_BYTES 256

static int status_of_harness(const struct run_result *result)
{
    if (result->outcome == OUTCOME_TIMEOUT)
        return REPORTED_TIMEOUT;
    if (result->out_of_memory)
        return REPORTED_MEMORY;
    if (result->lost_server)
        return REPORTED_ERROR;
    return result->signal ? 128 + result->signal : result->exit_code;
}

struct fault fault_of(const struct libfuzzer_flags *flags, const struct run_result *result)
{
    int status = status_of_harness(result);
    struct fault fault = { FAULT_CRASH, libfuzzer_exit_status(flags, status) };
    if (status == REPORTED_LEAK)
        fault.kind = FAULT_LEAK;
    if (status == REPORTED_TIMEOUT)
        fault.kind = FAULT_TIMEOUT;
    if (status == REPORTED_MEMORY)
        fault.kind = FAULT_MEMORY;
    return fault;
}

void fault_explain(const struct libfuzzer_flags *flags, const struct run_result *result)
{
    if (result->stderr_tail.size > 0)
        fwrite(result->stderr_tail.bytes, 1, result->stderr_tail.size, stderr);
    if (result->outcome == OUTCOME_TIMEOUT) {
        fprintf(stderr,
                "==%d== ERROR: libFuzzer: timeout after %" PRId64 " seconds\n"
                "SUMMARY: libFuzzer: timeout\n",
                getpid(), flags->timeout);
    } else if (result->out_of_memory) {
        fprintf(stderr,
                "==%d== ERROR: libFuzzer: out-of-memory (used: %" PRId64 "Mb; limit: %" PRId64
                "Mb)\n   It was ended on passing -rss_limit_mb, and may have used more.\n"
                "SUMMARY: libFuzzer: out-of-memory\n",
                getpid(), flags->rss_limit_mb, flags->rss_limit_mb);
    } else if (result->signal || !result->has_trace || result->lost_server) {
        bool was_idle = !result->has_trace && !result->lost_server;
        char *ending = crash_report_ending(result);
        fprintf(stderr, "INFO: the harness %s%s\n", ending,
                was_idle ? " between inputs or at its exit, so the file is empty" : "");
        free(ending);
    }
}

static void print_base64(const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = memory_alloc(size / 3 + 2, 4);
    char *end = text;
    for (size_t at = 0; at < size; at += 3) {
        uint8_t group[3] = { 0 };
        size_t count = MIN(size - at, 3);
        memcpy(group, bytes + at, count);
        unsigned bits = (unsigned)group[0] << 16 | (unsigned)group[1] << 8 | group[2];
        for (unsigned i = 0; i < 4; i++)
            *end++ = (char)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    fprintf(stderr, "Base64: %s\n", text);
    free(text);
}

char *artifact_write(const struct libfuzzer_flags *flags, const char *label, const char *sha1,
                     const uint8_t *bytes, size_t size)
{
    const char *prefix = flags->artifact_prefix ? flags->artifact_prefix : "./";
    char *path = flags->exact_artifact_path ? text_copy(flags->exact_artifact_path)
                                            : text_format("%s%s-%s", prefix, label, sha1);
    struct error err;
    bool is_written = corpus_write_file(path, bytes, size, &err);
    if (is_written)
        fprintf(stderr, "artifact_prefix='%s'; Test unit written to %s\n", prefix, path);
    else
        fprintf(stderr, "ERROR: the input is only in the next line: %s\n", err.cause);
    if (!is_written || size <= SHOWN_MAX_BYTES)
        print_base64(bytes, size);
    if (is_written)
        return path;
    free(path);
    return NULL;
}

void fault_save(const struct libfuzzer_flags *flags, const struct run *run)
{
    static const char *const labels[FAULT_KIND_COUNT] = { "crash", "leak", "timeout", "oom" };
    fault_explain(flags, &run->result);
    free(artifact_write(flags, labels[fault_of(flags, &run->result).kind],
                        sha1_of(run->input, run->size).hex, run->input, run->size));
}
