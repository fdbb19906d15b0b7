#include "tools/triage/lab.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "executor/word_list.h"
#include "tools/running/helper.h"
#include "tools/triage/signature.h"

#define TRACE_LIBRARY    "libcrashtrace.so"
#define REPORT_MAX_BYTES (16u << 20)

/* Leak suppressions turn symbolising on again, so the form of a frame is spelled out. */
static const char report_options[] =
    "symbolize=0:color=never:print_summary=1:print_stacktrace=1:report_error_type=1:"
    "handle_segv=1:handle_sigbus=1:handle_sigfpe=1:handle_sigill=1:handle_abort=1:"
    "verify_asan_link_order=0:stack_trace_format=\"    #%n %p (%m+%o)\"";

/* Adds a word in the syntax of AFL_TARGET_ENV. */
static void append_word(struct text_buffer *words, const char *word)
{
    text_append(words, " '");
    for (; *word; word++)
        text_append(words, *word == '\'' ? "'\"%c\"'" : "%c", *word);
    text_append(words, "'");
}

/* Returns the user's AFL_TARGET_ENV with more words, or NULL if it is malformed. Our options come
 * after the user's own, from there or inherited, since the reports are read in just this form. */
static char *ask_for_reports(const struct target_config *target, const char *prefix,
                             struct error *err)
{
    static const char *const names[] = { "ASAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS",
                                         "UBSAN_OPTIONS", "LSAN_OPTIONS" };
    struct word_list users = { 0 };
    struct text_buffer words = { 0 };
    if (word_list_inherit(&users, target->environment, err)) {
        text_append(&words, "%s", target->environment ? target->environment : "");
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char *word = text_format("%s=%s:%s:log_path=\"%s\"", names[i],
                                     word_list_value(&users, names[i]), report_options, prefix);
            append_word(&words, word);
            free(word);
        }
    }
    word_list_free(&users);
    setenv("MOBFUZZ_CRASH_REPORT", prefix, true);
    return words.text;
}

/* By way of a link, as LD_PRELOAD cannot name a path with a space. */
static char *choose_preload(const char *folder, const char *users)
{
    char *library = helper_find_library(TRACE_LIBRARY);
    char *link = path_join(folder, TRACE_LIBRARY);
    bool is_linked = library && symlink(library, link) == 0;
    if (!is_linked)
        log_warning("A build without a sanitizer will give no stacks: " TRACE_LIBRARY
                    " is missing. Set AFL_PATH to its folder.");
    char *preload = text_format("%s %s", is_linked ? link : "", users ? users : "");
    free(link);
    free(library);
    return preload;
}

bool lab_open(struct lab *lab, const struct setup *setup, uint32_t timeout_ms, struct error *err)
{
    *lab = (struct lab){ .setup = setup,
                         .timeout_ms = timeout_ms,
                         .folder = helper_scratch_folder(err) };
    if (!lab->folder)
        return false;
    symbols_open(&lab->symbols);
    lab->preload = choose_preload(lab->folder, setup->target.preload);
    lab->reports = path_join(lab->folder, "reports");
    char *prefix = path_join(lab->reports, "report");
    lab->environment = ask_for_reports(&setup->target, prefix, err);
    free(prefix);
    return lab->environment && folder_create(lab->reports, err);
}

void lab_close(struct lab *lab)
{
    symbols_close(&lab->symbols);
    if (lab->folder)
        folder_remove(lab->folder);
    free(lab->folder);
    free(lab->reports);
    free(lab->preload);
    free(lab->environment);
}

bool bench_start(struct bench *bench, struct lab *lab, size_t build, uint64_t stack_bytes,
                 struct error *err)
{
    const struct setup *setup = lab->setup;
    *bench = (struct bench){ .lab = lab };
    struct target_config config = setup->target;
    config.argv = setup->builds[build].items;
    config.may_be_plain = true;
    config.stack_limit_bytes = stack_bytes;
    if (config.executor != EXECUTOR_EXEC)
        config.executor = EXECUTOR_FORK;

    config.preload = lab->preload;
    config.environment = lab->environment;
    if (build != setup->program)
        config.memory_limit_bytes = 0;
    return replay_start(&bench->replay, &config, lab->timeout_ms, true, err);
}

void bench_stop(struct bench *bench)
{
    replay_stop(&bench->replay);

    *bench = (struct bench){ 0 };
}

static struct crash read_report(const char *folder)
{
    struct error ignored;
    struct name_list names;
    struct crash crash = { 0 };
    folder_list(folder, &names, &ignored);
    for (size_t i = 0; i < names.count && !*crash.kind; i++) {
        size_t size;
        char *path = path_join(folder, names.names[i]);
        char *report = (char *)file_read(path, REPORT_MAX_BYTES, &size, &ignored);
        crash_free(&crash);
        crash = crash_parse(report ? report : "");
        free(report);
        free(path);
    }
    name_list_free(&names);
    return crash;
}

bool bench_run(struct bench *bench, const uint8_t *input, size_t size, struct crash *crash,
               struct error *err)
{
    struct batch batch = { 0 };
    *crash = (struct crash){ 0 };
    folder_empty(bench->lab->reports);
    batch_add(&batch, input, size, 0);
    bool ok = replay_batch(&bench->replay, &batch, err);

    const struct run_result *result = &batch.runs[0].result;
    bench->last_duration_ns = result->duration_ns;
    bench->last_timed_out = result->outcome == OUTCOME_TIMEOUT;
    if (ok && result->out_of_memory) {
        snprintf(crash->kind, sizeof crash->kind, KIND_OUT_OF_MEMORY);
    } else if (ok && result->outcome == OUTCOME_CRASH && !result->lost_server) {
        *crash = read_report(bench->lab->reports);
        if (!*crash->kind)
            crash_set_kind(crash, result->signal, result->exit_code);
        crash->has_sanitizer = executor_status(bench->replay.executor)->has_sanitizer;
        symbols_resolve(&bench->lab->symbols, crash);
        signature_find_blame(crash);
    }
    batch_free(&batch);
    return ok;
}
