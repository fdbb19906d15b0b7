#include "tools/libfuzzer/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "tools/libfuzzer/merge.h"
#include "tools/libfuzzer/minimize.h"
#include "tools/libfuzzer/parallel.h"
#include "tools/libfuzzer/session.h"

static bool require_folder(const char *path, bool may_create)
{
    struct error err;
    if (may_create && !path_exists(path) && !folder_create(path, &err))
        log_warning("%s", err.cause);
    if (path_is_folder(path))
        return true;
    if (path_exists(path))
        fprintf(stderr, "ERROR: \"%s\" is not a directory. Give only folders, or only files.\n",
                path);
    else
        fprintf(stderr, "ERROR: The required directory \"%s\" does not exist\n", path);
    return false;
}

/* The prefix may be a folder with its slash, or end in the start of a name. */
static bool require_folder_of(const char *prefix, bool may_create)
{
    const char *slash = prefix ? strrchr(prefix, '/') : NULL;
    if (!slash || slash == prefix)
        return true;
    char *folder = text_format("%.*s", (int)(slash - prefix) + !slash[1], prefix);
    bool ok = require_folder(folder, may_create);
    free(folder);
    return ok;
}

static bool check_folders(const struct libfuzzer_flags *flags)
{
    bool takes_file = flags->minimize_crash || flags->cleanse_crash;
    for (size_t i = 0; i < flags->path_count && !takes_file; i++)
        if (!require_folder(flags->paths[i], i == 0 && flags->create_missing_dirs))
            return false;
    return require_folder_of(flags->artifact_prefix, flags->create_missing_dirs) &&
           require_folder_of(flags->exact_artifact_path, flags->create_missing_dirs);
}

static void limit_length(struct libfuzzer_flags *flags)
{
    if (flags->max_len <= INPUT_MAX_BYTES)
        return;
    fprintf(stderr, "WARNING: -max_len=%" PRId64 " is lowered to MobFuzz's limit of %u bytes\n",
            flags->max_len, INPUT_MAX_BYTES);
    flags->max_len = INPUT_MAX_BYTES;
}

static int run_alone(const struct job *job)
{
    if (job->flags.minimize_crash || job->flags.cleanse_crash)
        return job_run(job, minimize_crash);
    if (job->flags.merge)
        return job_run(job, merge_corpora);
    return job->flags.fork > 0 ? parallel_fork(job) : job_run(job, session_run);
}

static int run(struct job *job)
{
    struct libfuzzer_flags *flags = &job->flags;
    if (!check_folders(flags))
        return EXIT_FAILURE;
    limit_length(flags);
    if (!flags->seed)
        job->seed = (uint32_t)(clock_now_ns() ^ (uint64_t)getpid() << 16);
    return flags->jobs > 0 ? parallel_jobs(job, run_alone) : run_alone(job);
}

int libfuzzer_main(char **arguments, main_loop *fuzz)
{
    char **divider = arguments;
    while (*divider && strcmp(*divider, "--") != 0)
        divider++;
    if (!*divider || !divider[1]) {
        struct error err;
        error_set(&err, "Missing argument", LIBFUZZER_OPTION " is for a harness to call");
        error_remedy(&err, "give libFuzzer's flags to the harness: ./harness -help=1");
        return error_report(&err);
    }
    *divider = NULL;

    struct job job = { .harness_argv = divider + 1, .fuzz = fuzz };
    libfuzzer_flags_read(&job.flags, arguments, NULL);
    job.seed = (uint32_t)job.flags.seed;
    job_catch_signals();
    int status = run(&job);
    free(job.flags.paths);
    return status;
}
