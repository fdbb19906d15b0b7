/* afl-tmin: makes one input small and plain while it still crashes, hangs or takes its path. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "tools/reduce/behaviour.h"
#include "tools/reduce/shrink.h"
#include "tools/running/command_line.h"
#include "tools/running/user_files.h"

#define MSAN_EXIT_CODE 86

struct settings {
    struct target_config target;
    struct timeout_option timeout;
    const char *input, *output, *mask;
    bool ignore_counts, failure_is_crash, exact, keeps_hang;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'i', .arg = "file", FIELD(input, parse_path), .required = true,
      .help = "The input to minimise." },
    { .flag = 'o', .arg = "file", FIELD(output, parse_path), .required = true,
      .help = "Write the result here, or to standard output for -." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "End a run after this long. The default is 1000." },
    { .flag = 'e', FIELD(ignore_counts, parse_switch),
      .help = "Keep the same edges, but let their hit counts change." },
    { .flag = 'x', FIELD(failure_is_crash, parse_switch),
      .help = "Count any exit status but 0 as a crash." },
    { .flag = 'H', FIELD(keeps_hang, parse_switch),
      .help = "Minimise a hang: keep the input running past -t." },
    { .flag = 'B', .arg = "file", FIELD(mask, parse_path),
      .help = "Ignore what this map, from afl-showmap -b, holds." },
    { .env = "AFL_TMIN_EXACT", FIELD(exact, parse_switch),
      .help = "Make a crash keep its path too." },
};
/* clang-format on */

struct trial {
    const struct settings *settings;
    struct replay replay;
    struct shrink shrink;
    struct behaviour_filter filter;
    struct reference original;
    struct error *err;
};

static bool is_crash(const struct settings *settings, enum outcome outcome, int exit_code)
{
    if (outcome != OUTCOME_OK)
        return outcome == OUTCOME_CRASH;
    return exit_code == MSAN_EXIT_CODE || (settings->failure_is_crash && exit_code != 0);
}

static bool original_crashes(const struct trial *trial)
{
    return is_crash(trial->settings, trial->original.outcome, trial->original.exit_code);
}

static bool is_still_the_same(const struct trial *trial, const struct run_result *result)
{
    if (trial->settings->keeps_hang)
        return result->outcome == OUTCOME_TIMEOUT;
    bool crashes = is_crash(trial->settings, result->outcome, result->exit_code);
    if (crashes != original_crashes(trial))
        return false;
    return (crashes && !trial->settings->exact) ||
           behaviour_of(&trial->filter, result) == trial->original.behaviour;
}

static bool oracle(void *context, struct batch *candidates, bool *same)
{
    struct trial *trial = context;
    progress_show(&trial->replay.progress, "%zu bytes after %" PRIu64 " runs, %s",
                  trial->shrink.size, trial->shrink.candidates_judged, trial->shrink.activity);
    if (!replay_batch(&trial->replay, candidates, trial->err))
        return false;
    for (size_t i = 0; i < candidates->count; i++)
        same[i] = is_still_the_same(trial, &candidates->runs[i].result);
    return true;
}

static bool read_files(struct trial *trial, struct error *err)
{
    const struct settings *settings = trial->settings;
    trial->shrink.separator = message_separator(settings->target.input_kind);
    trial->shrink.bytes =
        read_one_input(settings->input, settings->target.input_path, &trial->shrink.size, err);
    if (!trial->shrink.bytes || !check_result_path(settings->output, settings->target.argv, err))
        return false;
    if (!settings->mask)
        return true;

    trial->filter.ignored =
        file_read(settings->mask, MAP_MAX_EDGES, &trial->filter.ignored_size, err);
    if (!trial->filter.ignored || trial->filter.ignored_size >= AFL_MAP_BYTES)
        return trial->filter.ignored != NULL;
    error_set(err, "The mask is too short", "%s has %zu bytes, and a map has at least %u",
              settings->mask, trial->filter.ignored_size, AFL_MAP_BYTES);
    return error_remedy(err, "make it with afl-showmap -b");
}

static bool check_hang(struct trial *trial, struct error *err)
{
    struct batch batch = { 0 };
    batch_add(&batch, trial->shrink.bytes, trial->shrink.size, 0);
    bool ok = replay_batch(&trial->replay, &batch, err);
    enum outcome outcome = batch.runs[0].result.outcome;
    batch_free(&batch);
    if (!ok || outcome == OUTCOME_TIMEOUT)
        return ok;
    error_set(err, "The input does not hang", "the program %s within %u ms",
              outcome == OUTCOME_CRASH ? "crashed" : "ended", trial->replay.timeout_ms);
    return error_remedy(err, "leave out -H, or lower the limit with -t");
}

/* A crash or a hang needs no instrumentation, so a program that the executor refuses gets a second
 * chance as a plain one. The refusal is reported if that does not help. */
static bool start(struct trial *trial, struct error *err)
{
    struct target_config target = trial->settings->target;
    uint32_t timeout_ms = trial->settings->timeout.ms;
    struct error refusal;
    if (replay_start(&trial->replay, &target, timeout_ms, false, &refusal)) {
        error_set(&refusal, "No instrumentation detected", "the input reached no edge");
    } else {
        target.skip_binary_check = true;
        target.executor = EXECUTOR_EXEC;
        if (!replay_start(&trial->replay, &target, timeout_ms, false, err))
            return false;
    }
    if (trial->settings->keeps_hang)
        return check_hang(trial, err);
    if (!behaviour_learn(&trial->filter, &trial->replay, trial->shrink.bytes, trial->shrink.size,
                         &trial->original, err))
        return false;
    if (original_crashes(trial) || trial->original.has_edges)
        return true;
    *err = refusal;
    return false;
}

/* Writes the best so far, whatever ends the work. */
static bool shrink_and_write(struct trial *trial, struct error *err)
{
    struct shrink *shrink = &trial->shrink;
    size_t original_size = shrink->size;
    log_step("%s", trial->settings->keeps_hang ? "The program times out: keeping a hang"
                   : original_crashes(trial)   ? "The input crashes the program: keeping a crash"
                                               : "The program ends normally: keeping its path");
    bool finished = shrink_input(shrink);
    replay_stop(&trial->replay);

    if (!write_result(trial->settings->output, shrink->bytes, shrink->size, err))
        return false;
    log_success("Reduced %zu bytes to %zu in %" PRIu64 " runs, saved in '%s'.", original_size,
                shrink->size, shrink->candidates_judged, trial->settings->output);
    return finished;
}

static bool check_settings(const struct settings *settings, struct error *err)
{
    if (!settings->keeps_hang)
        return true;
    if (settings->ignore_counts || settings->failure_is_crash || settings->mask || settings->exact)
        log_warning("-H keeps only the hang, so -e, -x, -B and AFL_TMIN_EXACT have no effect.");
    if (settings->timeout.ms > 0)
        return true;
    error_set(err, "Conflicting options", "-H needs a limit, and -t is none");
    return error_remedy(err, "give -t a few times as long as the program takes for other inputs");
}

static bool minimise(const struct settings *settings, struct error *err)
{
    struct trial trial = {
        .settings = settings,
        .shrink = { .oracle = oracle, .context = &trial },
        .filter = { .ignore_counts = settings->ignore_counts },
        .err = err,
    };
    bool ok = check_settings(settings, err) && read_files(&trial, err) && start(&trial, err) &&
              shrink_and_write(&trial, err);
    replay_stop(&trial.replay);
    free(trial.filter.ignored);
    free(trial.shrink.bytes);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = { .timeout.ms = TOOL_TIMEOUT_MS };
    const struct option_table own = { "Options", rows, COUNT_OF(rows), &settings };
    const struct command_spec command = {
        .name = "afl-tmin",
        .usage = "-i file -o file [options] -- program [arguments]",
        .summary = "Makes an input small and plain while it still crashes the program, hangs it "
                   "(-H), or else takes the same path. If interrupted, writes the best so far.",
    };
    struct error err;
    parse_with_target(command, own, &settings.target, argc, argv);
    return minimise(&settings, &err) ? EXIT_SUCCESS : error_report(&err);
}
