#include "tools/page/source_view.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "tools/page/html.h"
#include "tools/running/helper.h"
#include "tools/running/replay.h"

struct coverage_job {
    const char *build;
    char *folder;
    char *profile;
    char *profdata_path;
    char *cov_path;
};

/* A profile is read only by the tools of the LLVM that wrote it. 0 if the build does not say. */
static unsigned clang_version_of(const char *build)
{
    char *version = helper_search_program(build, "clang version ");
    unsigned major = version ? (unsigned)strtoul(version, NULL, 10) : 0;
    free(version);
    return major;
}

static bool ignore_result(void *context, size_t index, const struct run_result *result,
                          struct error *err)
{
    (void)context, (void)index, (void)result, (void)err;
    return true;
}

static bool run_queues(const struct coverage_job *job, const struct setup *setup, struct error *err)
{
    struct input_list inputs = { 0 };
    for (size_t i = 0; i < setup->instances.count; i++) {
        struct error ignored;
        char *queue = path_join(setup->instances.names[i], "queue");
        folder_find_inputs(queue, INPUT_MAX_BYTES, NULL, &inputs, &ignored);
        free(queue);
    }

    /* With %m, each run adds its counts to one file. */
    char *pattern = path_join(job->folder, "%m.profraw");
    setenv("LLVM_PROFILE_FILE", pattern, true);
    char **argv = word_list_with_first(setup->target.argv, job->build);
    const struct target_config config = { .argv = argv,
                                          .executor = EXECUTOR_EXEC,
                                          .input_kind = setup->target.input_kind,
                                          .socket = setup->target.socket,
                                          .writable = setup->target.writable,
                                          .report_folder = job->folder,
                                          .input_path = setup->target.input_path,
                                          .input_extension = setup->target.input_extension,
                                          .environment = setup->target.environment };
    struct replay replay;
    log_step("Running %zu entries through %s", inputs.count, job->build);
    bool ok = replay_start(&replay, &config, TRIAGE_TIMEOUT_MS, false, err);
    replay.has_checked_input_file = true;
    ok = ok && replay_files(&replay, &inputs, ignore_result, NULL, err);
    replay_stop(&replay);
    free(argv);
    free(pattern);
    input_list_free(&inputs);
    return ok;
}

static bool merge_profiles(const struct coverage_job *job, struct error *err)
{
    struct name_list names;
    if (!folder_list(job->folder, &names, err))
        return false;
    size_t count = names.count;
    name_list_free(&names);
    if (count == 0) {
        error_set(err, "No coverage was written",
                  "%s is not a coverage build, or never exits normally", job->build);
        return error_remedy(err, "build it with clang -fprofile-instr-generate -fcoverage-mapping");
    }
    size_t size;
    char *output = helper_run(
        (char *[]){ job->profdata_path, "merge", "-sparse", "-o", job->profile, job->folder, NULL },
        "", &size, err);
    free(output);
    return output != NULL;
}

static char *ask_llvm_cov(const struct coverage_job *job, const char *verb, const char *option,
                          const struct name_list *sources, struct error *err)
{
    const char *const fixed[] = { job->cov_path,    verb,         option,
                                  "-instr-profile", job->profile, job->build };
    struct word_list argv = { 0 };
    for (size_t i = 0; i < COUNT_OF(fixed) + sources->count; i++)
        word_list_add(
            &argv, text_copy(i < COUNT_OF(fixed) ? fixed[i] : sources->names[i - COUNT_OF(fixed)]));
    size_t size;
    char *output = helper_run(argv.items, "", &size, err);
    word_list_free(&argv);
    return output;
}

/* llvm-cov's page keeps its own style in a frame, where no script may run. */
static bool write_views(FILE *page, const struct coverage_job *job, const struct name_list *sources,
                        struct error *err)
{
    char *totals = ask_llvm_cov(job, "report", "-show-region-summary=false", sources, err);
    char *view = totals ? ask_llvm_cov(job, "show", "-format=html", sources, err) : NULL;
    if (view) {
        fputs("<h2>Source coverage</h2>\n", page);
        html_element(page, "pre", totals);
        fputs("<iframe title=\"The source, with how often each line ran\" sandbox srcdoc=\"", page);
        html_text(page, view);
        fputs("\"></iframe>\n", page);
    }
    free(totals);
    free(view);
    return view != NULL;
}

bool source_view_write(FILE *page, const struct setup *setup, const char *build,
                       const struct name_list *sources, struct error *err)
{
    unsigned version = clang_version_of(build);
    struct coverage_job job = { .build = build,
                                .profdata_path = helper_find_llvm("llvm-profdata", version, err),
                                .cov_path = helper_find_llvm("llvm-cov", version, err) };
    job.folder = job.profdata_path && job.cov_path ? helper_scratch_folder(err) : NULL;
    job.profile = job.folder ? path_join(job.folder, "merged.profdata") : NULL;
    bool ok = job.folder && run_queues(&job, setup, err) && merge_profiles(&job, err) &&
              write_views(page, &job, sources, err);
    if (job.folder)
        folder_remove(job.folder);
    free(job.folder);
    free(job.profile);
    free(job.profdata_path);
    free(job.cov_path);
    return ok;
}
