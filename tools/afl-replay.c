/* afl-replay: runs a corpus once, and fails if an input crashes or hangs the program. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "report/words.h"
#include "settings/values.h"
#include "tools/running/command_line.h"
#include "tools/running/replay.h"
#include "tools/running/user_files.h"

struct settings {
    struct target_config target;
    struct timeout_option timeout;
    struct path_list inputs;
    bool as_json;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'i', .arg = "path", FIELD(inputs, parse_path_list), .required = true,
      .repeatable = true,
      .help = "Run this file, this folder's files, or this campaign's queue. May be repeated." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "A run that takes longer is a hang. Default: 10000." },
    { .flag = 'e', .arg = "ext", FIELD(target.input_extension, parse_extension),
      .help = "End the input file's name in this extension." },
    { .name = "json", FIELD(as_json, parse_switch),
      .help = "Write JSON to standard output." },
};
/* clang-format on */

struct tally {
    const struct input_list *inputs;
    struct replay replay;
    struct name_list crashes;
    struct name_list hangs;
};

static struct words describe_ending(const struct run_result *result)
{
    if (result->outcome == OUTCOME_TIMEOUT)
        return words_format("hangs");
    if (result->lost_server)
        return words_format("kills its parent, or writes over the memory that it shares");
    if (result->out_of_memory)
        return words_format("passes the resident limit");
    return result->signal ? words_format("crashes (%s)", strsignal(result->signal))
                          : words_format("crashes (exit status %d)", result->exit_code);
}

static bool note_result(void *context, size_t index, const struct run_result *result,
                        struct error *err)
{
    (void)err;
    struct tally *tally = context;
    const char *path = tally->inputs->files[index].path;
    if (result->outcome == OUTCOME_OK)
        return true;
    name_list_add(result->outcome == OUTCOME_CRASH ? &tally->crashes : &tally->hangs, path);
    progress_clear(&tally->replay.progress);
    log_warning("%s %s.", path, describe_ending(result).text);
    return true;
}

static bool print_result(const struct settings *settings, const struct tally *tally,
                         struct error *err)
{
    if (settings->as_json) {
        struct json json = { .out = stdout };
        json_begin_object(&json, NULL);
        json_integer(&json, "version", 1);
        json_integer(&json, "inputs", tally->inputs->count);
        json_texts(&json, "crashes", tally->crashes.names, tally->crashes.count);
        json_texts(&json, "hangs", tally->hangs.names, tally->hangs.count);
        json_end_object(&json);
    } else {
        printf("%s: %s, %s.\n", words_amount(tally->inputs->count, "input", "inputs").text,
               words_amount(tally->crashes.count, "crash", "crashes").text,
               words_amount(tally->hangs.count, "hang", "hangs").text);
    }
    return fflush(stdout) == 0 ||
           error_from_errno(err, "Unable to write the result", "write to standard output");
}

static int replay_all(const struct settings *settings, struct error *err)
{
    struct input_list inputs = { 0 };
    struct tally tally = { .inputs = &inputs };
    bool ok = true;
    for (size_t i = 0; ok && i < settings->inputs.count; i++)
        ok = find_corpus(&(struct corpus_source){ .folder = settings->inputs.paths[i],
                                                  .scratch_path = settings->target.input_path,
                                                  .keeps_empty = true },
                         &inputs, err);
    ok = ok && replay_start(&tally.replay, &settings->target, settings->timeout.ms, false, err);
    tally.replay.trusts_crashes = true;
    ok = ok && replay_files(&tally.replay, &inputs, note_result, &tally, err) &&
         print_result(settings, &tally, err);

    int status = tally.hangs.count > 0 ? EXIT_HANG_FOUND : EXIT_SUCCESS;
    if (tally.crashes.count > 0)
        status = EXIT_CRASH_FOUND;
    replay_stop(&tally.replay);
    name_list_free(&tally.crashes);
    name_list_free(&tally.hangs);
    input_list_free(&inputs);
    return ok ? status : error_report(err);
}

int main(int argc, char **argv)
{
    struct settings settings = { .timeout.ms = TRIAGE_TIMEOUT_MS, .target.may_be_plain = true };
    const struct option_table own = { "Options", rows, COUNT_OF(rows), &settings };
    const struct command_spec command = {
        .name = "afl-replay",
        .usage = "-i path [options] -- program [arguments]",
        .summary =
            "Runs a corpus once as a regression test. Exits with status 3 if an input crashes the "
            "program, and otherwise with 4 if one hangs it. The program need not be instrumented.",
    };

    struct error err;
    parse_with_target(command, own, &settings.target, argc, argv);
    return replay_all(&settings, &err);
}
