#include "tools/triage/lab.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "executor/word_list.h"
#include "tools/preload/crashtrace.h"
#include "tools/running/helper.h"

/* Leak suppressions turn symbolising on again, so the form of a frame is spelled out. */
static const char report_options[] =
    "symbolize=0:color=never:print_summary=1:print_stacktrace=1:report_error_type=1:"
    "handle_segv=1:handle_sigbus=1:handle_sigfpe=1:handle_sigill=1:handle_abort=0:"
    "malloc_context_size=30:verify_asan_link_order=0:stack_trace_format=\"    #%n %p (%m+%o)\"";

/* Adds a word in the syntax of AFL_TARGET_ENV, and frees it. */
static void append_word(struct text_buffer *words, char *word)
{
    text_append(words, " '");
    for (const char *at = word; *at; at++)
        text_append(words, *at == '\'' ? "'\"%c\"'" : "%c", *at);
    text_append(words, "'");
    free(word);
}

/* Returns the user's AFL_TARGET_ENV with more words, or NULL if it is malformed. Our options come
 * after the user's own, from there or inherited, since the reports are read in just this form. */
static char *ask_for_reports(const struct bench *bench, struct error *err)
{
    static const char *const names[] = { SANITIZER_VARIABLES };
    const struct setup *setup = bench->lab->setup;
    const char *folder = bench->lab->evidence.folder;
    const char *given = setup->target.environment;
    struct word_list users = { 0 };
    struct text_buffer words = { 0 };
    if (word_list_inherit(&users, given, err)) {
        text_append(&words, "%s", given ? given : "");
        for (size_t i = 0; i < COUNT_OF(names); i++)
            append_word(&words,
                        text_format("%s=%s:%s%s:log_path=\"%s/" SANITIZER_FILE "\"", names[i],
                                    word_list_value(&users, names[i]), report_options,
                                    bench->unwinds_fully ? ":fast_unwind_on_malloc=0" : "",
                                    folder));
        append_word(&words, text_format(TRACE_FOLDER_VARIABLE "=%s", folder));
        append_word(&words, text_format(TRACE_GROWTH_VARIABLE "=%" PRIu64,
                                        setup_resident_limit(setup) / 2));
    }
    word_list_free(&users);
    return words.text;
}

/* By way of a link, as LD_PRELOAD cannot name a path with a space. */
static char *choose_preload(const char *folder, const char *users)
{
    char *library = path_of_own_library(TRACE_LIBRARY);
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

bool lab_open(struct lab *lab, const struct setup *setup, struct error *err)
{
    *lab = (struct lab){ .setup = setup, .folder = helper_scratch_folder(err) };
    if (!lab->folder)
        return false;
    symbols_open(&lab->evidence.symbols);
    lab->preload = choose_preload(lab->folder, setup->target.preload);
    lab->evidence.folder = path_join(lab->folder, "reports");
    return folder_create(lab->evidence.folder, err);
}

void lab_close(struct lab *lab)
{
    symbols_close(&lab->evidence.symbols);
    sources_free(&lab->evidence.sources);
    if (lab->folder)
        folder_remove(lab->folder);
    free(lab->folder);
    free(lab->evidence.folder);
    free(lab->preload);
}

bool bench_start(struct bench *bench, struct error *err)
{
    const struct setup *setup = bench->lab->setup;
    struct target_config config = setup->target;
    config.argv = setup->builds[bench->build].items;
    config.may_be_plain = true;
    config.stack_limit_bytes = bench->stack_bytes;
    config.kill_signal = TRACE_LATE_SIGNAL;
    if (config.executor != EXECUTOR_EXEC)
        config.executor = EXECUTOR_FORK;

    config.report_folder = bench->lab->evidence.folder;
    config.preload = bench->lab->preload;
    config.environment = bench->environment = ask_for_reports(bench, err);
    if (bench->build != setup->program) {
        config.memory_limit_bytes = 0;
        config.qemu = false;
    }
    return config.environment && replay_start_with_stderr(&bench->replay, &config, 0, true, err);
}

void bench_stop(struct bench *bench)
{
    replay_stop(&bench->replay);
    free(bench->environment);
    bench->environment = NULL;
}

bool bench_unwind_fully(struct bench *bench, struct error *err)
{
    if (bench->unwinds_fully)
        return true;
    bench_stop(bench);
    bench->unwinds_fully = true;
    return bench_start(bench, err);
}

static bool run_once(struct bench *bench, const uint8_t *input, size_t size, uint32_t timeout_ms,
                     struct crashes *crashes, struct error *err)
{
    struct batch batch = { 0 };
    batch_add(&batch, input, size, 0);
    bench->replay.timeout_ms = timeout_ms;

    /* That check makes runs of its own, whose files must not pass for this one's. */
    bool ok = replay_check_input_file(&bench->replay, batch.runs, err);
    folder_empty(bench->lab->evidence.folder);
    ok = ok && replay_batch(&bench->replay, &batch, err);
    bench->last_duration_ns = batch.runs[0].result.duration_ns;
    if (ok)
        evidence_read(&bench->lab->evidence, &batch.runs[0].result,
                      executor_status(bench->replay.executor)->has_sanitizer, crashes);
    batch_free(&batch);
    return ok;
}

bool bench_run(struct bench *bench, const uint8_t *input, size_t size, uint32_t timeout_ms,
               struct crashes *crashes, struct error *err)
{
    *crashes = (struct crashes){ 0 };
    bool ok = run_once(bench, input, size, timeout_ms, crashes, err);
    if (crashes->count == 0 || !crash_is(crashes->items, KIND_LEAK) || bench->unwinds_fully)
        return ok;

    /* A leak has no other stack than that of its malloc. */
    crashes_free(crashes);
    return bench_unwind_fully(bench, err) && run_once(bench, input, size, timeout_ms, crashes, err);
}
