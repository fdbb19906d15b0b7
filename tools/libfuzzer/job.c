#include "tools/libfuzzer/job.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "settings/command_line.h"
#include "tools/running/helper.h"

/* The harness reports a timeout itself. We end a run only if it fails to, this much later. */
#define TIMEOUT_BACKSTOP_SECONDS 5

static volatile sig_atomic_t wants_to_wrap_up;

static void on_user_signal(int number)
{
    (void)number;
    wants_to_wrap_up = true;
}

/* Nobody reads the log any more, as after `| head`. */
static void on_broken_pipe(int number)
{
    (void)number;
    raise(SIGTERM);
}

void job_catch_signals(void)
{
    stop_catch_signals();
    signal(SIGPIPE, on_broken_pipe);
    signal(SIGUSR1, on_user_signal);
    signal(SIGUSR2, on_user_signal);
}

bool job_should_wrap_up(const struct job *job)
{
    return wants_to_wrap_up || (job->flags.stop_file && path_exists(job->flags.stop_file));
}

static uint32_t backstop_ms(int64_t timeout_seconds)
{
    bool is_limited = timeout_seconds > 0 && timeout_seconds < TIMEOUT_OPTION_MAX_MS / 1000;
    return is_limited ? (uint32_t)(timeout_seconds + TIMEOUT_BACKSTOP_SECONDS) * 1000
                      : TIMEOUT_OPTION_MAX_MS;
}

static void suit_settings(struct settings *settings, const struct job *job)
{
    const struct libfuzzer_flags *flags = &job->flags;
    struct target_config *target = &settings->target;
    target->argv = job->harness_argv;
    target->reports_faults = true;
    target->show_output = !job->shared_tally;
    target->omits_symbols = job->shared_tally && flags->ignore_crashes;
    if (target->executor == EXECUTOR_AUTO && !target->no_fork_server)
        target->executor = EXECUTOR_PERSISTENT;
    bool limits_memory = flags->rss_limit_mb > 0 && flags->rss_limit_mb < INT32_MAX;
    target->resident_limit_bytes = limits_memory ? (uint64_t)flags->rss_limit_mb << 20 : UINT64_MAX;

    settings->hang_timeout_ms = settings->seed_timeout_ms = backstop_ms(flags->timeout);
    if (!target->start_timeout_ms)
        target->start_timeout_ms = MAX(settings->hang_timeout_ms, START_TIMEOUT_MS);
    settings->sync = (struct sync_settings){ .instance.share_count = 1 };
    settings->host.skip_governor = settings->host.skip_core_pattern = true;
}

/* They are parsed, so that the AFL_ and MOBFUZZ_ variables tune the search here too. */
static int run_in(const char *scratch, const struct job *job, job_work *work, struct error *err)
{
    char *input = path_join(scratch, "in");
    char *output = path_join(scratch, "out");
    char *argv[] = { "afl-fuzz", "-i", input, "-o", output, "--", job->harness_argv[0], NULL };
    struct settings settings;
    int status = JOB_FAILED;
    if (folder_create(input, err) &&
        settings_parse(&settings, COUNT_OF(argv) - 1, argv, err) == OPTIONS_PARSED) {
        if (settings.statsd.is_on || settings.summary_path)
            log_warning(
                "AFL_STATSD and MOBFUZZ_SUMMARY have no effect on libFuzzer's command line.");
        log_set_quiet(true);
        suit_settings(&settings, job);
        status = work(job, &settings, err);
    }
    free(output);
    free(input);
    return status;
}

int job_run(const struct job *job, job_work *work)
{
    struct error err;
    char *scratch = helper_scratch_folder(&err);
    int status = scratch ? run_in(scratch, job, work, &err) : JOB_FAILED;
    if (scratch)
        folder_remove(scratch);
    free(scratch);
    if (status > 0 || !stop_requested())
        return status == JOB_FAILED ? error_report(&err) : status;
    if (!job->shared_tally)
        fprintf(stderr, "==%d== libFuzzer: run interrupted; exiting\n", getpid());
    return LIBFUZZER_EXIT_INTERRUPTED;
}
