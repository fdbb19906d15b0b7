#include "executor/translation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#define START_UP_MARGIN 2

void translation_warn_of_variables(const char *start, const char *reason)
{
    for (char **variable = environ; *variable; variable++)
        if (starts_with(*variable, start))
            log_warning("%.*s has no effect %s.", (int)strcspn(*variable, "="), *variable, reason);
}

void translation_check_settings(const struct target_config *config, const struct program *program)
{
    static bool has_warned;
    if (has_warned || config->may_be_plain)
        return;
    has_warned = true;
    if (program->translator_path) {
        translation_warn_of_variables("AFL_QEMU_", "without an afl-qemu-trace");
        translation_warn_of_variables("AFL_ENTRYPOINT=", "without an afl-qemu-trace");
    } else if (config->cover) {
        log_warning("--cover has no effect %s.",
                    config->qemu ? "under afl-qemu-trace" : "without -Q");
    }
    if (!config->qemu && config->translator != TRANSLATOR_AUTO)
        log_warning("--translator has no effect without -Q.");
    if (program->qemu_path && config->translator == TRANSLATOR_AUTO)
        log_step("Using %s. For an x86-64 program, --translator built-in is faster.",
                 program->qemu_path);
}

static void warn_of_unmatched_names(const char *cover, const char *covered)
{
    char *list = text_copy(cover);
    for (char *rest = list; rest;) {
        const char *name = strsep(&rest, ",");
        char *entry = text_format(", %s", name);
        if (!strstr(covered, entry) && strcmp(name, COVER_ALL) != 0 &&
            strcmp(name, COVER_NONE) != 0)
            log_warning("--cover %s matches no library that the program starts with, so it counts "
                        "only if one is loaded later. ldd lists their names.",
                        name);
        free(entry);
    }
    free(list);
}

static void read_report(struct target *target)
{
    const struct translator_report *report = &target->memory.channel->live.translator;
    char *covered = text_format("%.*s", (int)sizeof report->covered, report->covered);
    log_step("Covering %s%s.", path_name(target->program.path), covered);
    if (target->config.cover)
        warn_of_unmatched_names(target->config.cover, covered);
    free(covered);

    uint32_t claimed = report->tokens_size;
    struct executor_status *status = &target->status;
    status->tokens_size = MIN(claimed, sizeof report->tokens);
    status->tokens = memory_copy(report->tokens, status->tokens_size);
}

void translation_listen(struct translation *translation, struct target *target,
                        const struct run *last)
{
    static const char *const causes[ESCAPE_COUNT] = {
        [ESCAPE_GENERATED_CODE] = "jumped to generated code, or to a library from dlmopen",
        [ESCAPE_FILE] = "entered a library that lies over 2 GiB away, or whose code is writable",
        [ESCAPE_INSTRUCTION] = "met an instruction that cannot be translated",
        [ESCAPE_NO_ROOM] = "found no more room for translations (--cover can narrow them)",
    };
    struct channel *channel = target->memory.channel;
    if (!translation->has_read_report && channel->response.attached) {
        read_report(target);
        translation->has_read_report = true;
    }

    /* A request ends at a crash, and a wild jump is a usual way to one. */
    uint32_t escape = channel->live.translator.escape % ESCAPE_COUNT;
    channel->live.translator.escape = ESCAPE_NONE;
    if (!escape || translation->has_told_of[escape] || (last && last->result.outcome != OUTCOME_OK))
        return;
    translation->has_told_of[escape] = true;
    log_warning("A run %s. Such a run goes on unharmed, but from there on it is not covered.",
                causes[escape]);
}

struct target_config translation_untouched_config(const struct target *target)
{
    struct target_config config = target->config;
    config.guards_heap = target_guards_heap(&config);
    config.qemu = config.counts_heap = config.dumb_fork_server = false;
    config.may_be_plain = config.uninstrumented = true;
    config.executor = EXECUTOR_EXEC;
    if (!config.input_path && !config.input_folder && !target->place.is_in_memory)
        config.input_folder = target->place.folder;
    return config;
}

bool translation_can_repeat(const struct target_config *config)
{
    if (!config->input_is_external || config->input_path || lseek(STDIN_FILENO, 0, SEEK_SET) == 0)
        return true;
    log_warning("The untouched program cannot be tried on an input from a pipe, so this outcome is "
                "unconfirmed. Give the input as a file.");
    return false;
}

/* A run under a fork server is timed from main, and the untouched one from its start. */
uint32_t translation_untouched_timeout_ms(const struct translation *translation,
                                          uint32_t timeout_ms)
{
    return timeout_ms ? timeout_ms + START_UP_MARGIN * translation->start_up_ms : 0;
}

static void tell_of_difference(struct translation *translation, enum outcome outcome)
{
    if (translation->has_told_of_false[outcome])
        return;
    translation->has_told_of_false[outcome] = true;
    if (outcome == OUTCOME_CRASH)
        log_warning("An input has crashed the program under -Q, but not the untouched program, so "
                    "it is not counted. A memory error can do that, and --guard-heap may show it.");
    else
        log_warning("An input is too slow under -Q, but not for the untouched program, so it is no "
                    "hang.");
}

void translation_adopt(struct translation *translation, struct run_result *result,
                       const struct run_result *untouched)
{
    if (untouched->outcome != result->outcome && untouched->outcome != OUTCOME_CRASH)
        tell_of_difference(translation, result->outcome);

    /* Such a run has no whole trace, so it must not pass for one that ended well. */
    result->fresh = result->outcome != OUTCOME_TIMEOUT || untouched->outcome != OUTCOME_OK;
    if (!result->fresh)
        return;
    result->outcome = untouched->outcome;
    result->signal = untouched->signal;
    result->exit_code = untouched->exit_code;
    result->out_of_memory = untouched->out_of_memory;
}
