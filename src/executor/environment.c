#include "executor/environment.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "protocol/afl.h"
#include "protocol/libfuzzer.h"

/* A later option overrides an earlier one. So the user's own override our defaults, but not the
 * ones without which a finding would go unnoticed. A sanitizer would also lower our core limit
 * from 1 to 0, at which the kernel still runs a piped core_pattern's handler. */
static void merge_options(struct word_list *variables, const char *name, const char *defaults,
                          const char *required)
{
    word_list_assign(variables, text_format("%s=%s:%s:%s:abort_on_error=1:disable_coredump=0", name,
                                            defaults, word_list_value(variables, name), required));
}

/* ASan reads its own variable, then LSan's, then UBSan's, and each can set what they share. */
static void set_leak_checker_options(struct word_list *variables, const struct leak_checks *leaks,
                                     const char *common, bool is_report_read)
{
    /* The leak checker passes over blocks that have no stack, and matches suppressions by name. */
    bool wants_stacks = is_report_read || leaks->are_on;
    bool wants_names = leaks->are_on && !leaks->built_in.is_exact;

    /* A variable overrides the program's built-in options, so they are said again after ours. */
    const char *built_in = leaks->built_in.text ? leaks->built_in.text : "";
    char *address = text_format("detect_leaks=0:detect_odr_violation=0:%s%s%s:%s", common,
                                wants_stacks ? "" : ":malloc_context_size=0",
                                wants_names ? ":symbolize=1" : "", built_in);
    char *alone = leaks->checker == CHECKER_ALONE && !wants_names && !is_report_read
                      ? text_format("symbolize=0:%s", built_in)
                      : text_copy("");
    char *required = leak_checks_required_options(leaks);

    /* An ASan that does not halt reports a leak at exit, and then ends well. */
    char *halting = text_format("%s%s", required, leaks->are_on ? ":halt_on_error=1" : "");

    merge_options(variables, "ASAN_OPTIONS", address, halting);
    merge_options(variables, "LSAN_OPTIONS", alone, required);
    merge_options(variables, "UBSAN_OPTIONS", "halt_on_error=1", required);
    free(halting);
    free(required);
    free(alone);
    free(address);
}

static void set_sanitizer_options(struct word_list *variables, const struct program *program,
                                  bool is_report_read)
{
    /* A report that nobody reads should cost as little as it can. */
    const char *brevity =
        is_report_read ? "" : ":handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_sigill=0";
    char *common = text_format("allocator_may_return_null=1:symbolize=0%s", brevity);
    char *stackless = text_format("%s%s", common, is_report_read ? "" : ":malloc_context_size=0");

    set_leak_checker_options(variables, &program->leaks, common, is_report_read);
    merge_options(variables, "MSAN_OPTIONS", stackless, "");
    merge_options(variables, "TSAN_OPTIONS", stackless, "halt_on_error=1");
    free(stackless);
    free(common);
}

/* The user's own options come later and so win. Suppressions go by name. */
static void set_reporting_options(struct word_list *variables, const struct target_config *config,
                                  const struct program *program)
{
    static const char *const names[] = { "ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS",
                                         "UBSAN_OPTIONS" };
    word_list_assign(variables, text_copy(LIBFUZZER_VARIABLE "=1"));
    if (!config->omits_symbols || program->leaks.has_suppressions)
        return;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        word_list_assign(variables, text_format("%s=symbolize=0:%s", names[i],
                                                word_list_value(variables, names[i])));
}

/* Ids are padded with zeroes, so that the target's stack starts at the same place in every
 * campaign. */
static void offer_shared_memory(struct word_list *variables, const struct shared_memory *memory,
                                bool has_server)
{
    word_list_assign(variables, text_format(CHANNEL_VARIABLE "=%d", memory->channel_fd));
    word_list_assign(variables, text_format(AFL_MAP_VARIABLE "=%010d", memory->afl_map.id));
    if (has_server)
        word_list_assign(variables, text_format(AFL_INPUT_VARIABLE "=%010d", memory->afl_input.id));
}

static void warn_of_unchecked_loop(const struct program *program)
{
    log_warning("The persistent loop of %s does not check each input for leaks, so %s. Rebuild it "
                "with this afl-clang-fast.",
                program->path,
                program->is_persistent ? "only __AFL_LEAK_CHECK finds them"
                                       : "each gets a new process, which is slow");
}

/* By its name and its folder, since a path in LD_PRELOAD cannot hold a space. */
static void preload_first(struct word_list *variables, const char *library)
{
    char *folder = path_parent(library);
    const char *folders = word_list_value(variables, "LD_LIBRARY_PATH");
    word_list_assign(variables,
                     text_format("LD_LIBRARY_PATH=%s%s%s", folders, *folders ? ":" : "", folder));
    const char *others = word_list_value(variables, "LD_PRELOAD");
    word_list_assign(variables, text_format("LD_PRELOAD=%s%s%s", path_name(library),
                                            *others ? ":" : "", others));
    free(folder);
}

/* Compiled code counts on the alignment that malloc promises. */
void environment_guard_heap(struct word_list *variables, const char *library)
{
    preload_first(variables, library);
    word_list_assign(variables, text_copy("AFL_ALIGNED_ALLOC=1"));
}

static void translate(struct word_list *variables, const struct target_config *config,
                      const struct program *program)
{
    const char *cover = config->cover ? config->cover : getenv("AFL_INST_LIBS") ? COVER_ALL : NULL;
    preload_first(variables, program->translator_path);
    if (cover)
        word_list_assign(variables, text_format(COVER_VARIABLE "=%s", cover));

    /* A shared ASan wants to be the first library, for the sake of its malloc. Ours has none. */
    if (program->has_sanitizer)
        word_list_assign(variables, text_format("ASAN_OPTIONS=%s:verify_asan_link_order=0",
                                                word_list_value(variables, "ASAN_OPTIONS")));
}

bool environment_build(struct word_list *variables, const struct target_config *config,
                       const struct program *program, const struct shared_memory *memory,
                       bool has_server, struct error *err)
{
    if (!word_list_inherit(variables, config->environment, err))
        return false;
    if (config->reports_faults)
        set_reporting_options(variables, config, program);
    else
        set_sanitizer_options(variables, program, config->show_output);

    if (!config->uninstrumented || has_server)
        offer_shared_memory(variables, memory, has_server);
    if (program->is_deferred)
        word_list_assign(variables, text_copy(AFL_DEFERRED_VARIABLE "=1"));
    if (program->is_persistent && has_server)
        word_list_assign(variables, text_copy(AFL_PERSISTENT_VARIABLE "=1"));
    if (program->has_unchecked_loop && has_server)
        warn_of_unchecked_loop(program);

    /* Symbols that are resolved once in the server are not resolved again in every run. Counting
     * the heap depends on it, and so does telling a translated call of strcmp. */
    bool wants_binding = has_server || program->translator_path;
    if (config->counts_heap || (wants_binding && !word_list_find(variables, "LD_BIND_LAZY")))
        word_list_assign(variables, text_copy("LD_BIND_NOW=1"));

    /* AFL++'s runtime refuses a large map unless this allows it. QEMU would take it for the size
     * to use, and must not chain blocks, which would skip their instrumentation. */
    word_list_assign(variables, program->qemu_path ? text_copy("QEMU_LOG=nochain")
                                                   : text_format("AFL_MAP_SIZE=%u", MAP_MAX_EDGES));
    if (config->preload)
        word_list_assign(variables,
                         text_format("%sLD_PRELOAD=%s", program->qemu_path ? "QEMU_SET_ENV=" : "",
                                     config->preload));
    if (program->guard_path)
        environment_guard_heap(variables, program->guard_path);
    if (program->translator_path)
        translate(variables, config, program);
    return true;
}
