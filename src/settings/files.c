#include "settings/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/result_file.h"
#include "executor/program.h"

/* The longest -o: PATH_MAX, less an instance's name, the deepest sub-folder and a file's name. */
#define OUTPUT_PATH_MAX_BYTES 3700u

static bool refuse_input_file(const char *path, const char *role, struct error *err)
{
    error_set(err, "The -f file is also an input", "every run would overwrite %s, which is %s",
              path, role);
    return error_remedy(err, "give -f another path");
}

/* Only the loader can find a name that has no slash, or that has a token such as $LIB. */
static void warn_of_missing_libraries(const char *preload)
{
    char *libraries = text_copy(preload);
    for (char *rest = libraries; rest;) {
        const char *library = strsep(&rest, ": ");
        if (strchr(library, '/') && !strchr(library, '$') && !path_exists(library))
            log_warning("AFL_PRELOAD names %s, which is not there. The program runs without it.",
                        library);
    }
    free(libraries);
}

/* Old scripts still set these, as AFL 2.57b pays them no heed. */
static void warn_of_forced_modes(const struct target_config *target, const struct program *program)
{
    if (target->force_persistent && !program->is_persistent)
        log_warning("AFL_PERSISTENT is set, but %s shows no __AFL_LOOP. Unset it unless the loop "
                    "is in another file.",
                    program->path);
    if (target->force_deferred && !program->is_deferred)
        log_warning("AFL_DEFER_FORKSRV is set, but %s shows no __AFL_INIT. Unset it unless the "
                    "call is in another file.",
                    program->path);
}

bool files_check_target(const struct target_config *target, struct error *err)
{
    if (target->preload)
        warn_of_missing_libraries(target->preload);

    struct program program;
    bool ok = program_inspect(&program, &(struct target_config){ .argv = target->argv }, err);
    if (ok && program.is_instrumented)
        warn_of_forced_modes(target, &program);
    const char *written = target->input_is_external ? NULL : target->input_path;
    if (ok && written && path_same_file(written, program.path))
        ok = refuse_input_file(written, "the program", err);
    program_free(&program);
    return ok;
}

static bool check_input_file(const struct settings *settings, struct error *err)
{
    const char *path = settings->target.input_path;
    if (!path || path_lies_within(path, settings->output))
        return true;
    if (path_lies_within(path, settings->input))
        return refuse_input_file(path, "a seed", err);

    const struct path_list *dictionaries = &settings->mutation.dictionaries;
    for (size_t i = 0; i < dictionaries->count; i++)
        if (path_lies_within(path, dictionaries->paths[i]))
            return refuse_input_file(path, "a dictionary", err);
    return true;
}

/* A folder that does not exist yet may be the output folder, and is made in the end. */
static bool check_summary(const struct settings *settings, struct error *err)
{
    if (!settings->summary_path)
        return true;
    char *folder = path_parent(settings->summary_path);
    bool ok = !path_exists(folder) ||
              check_result_path(settings->summary_path, settings->target.argv, err);
    free(folder);
    return ok;
}

static bool check_sanitizer_builds(const struct path_list *builds, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < builds->count; i++) {
        char *argv[] = { (char *)builds->paths[i], NULL };
        struct program program;
        ok = program_inspect(&program, &(struct target_config){ .argv = argv }, err) ||
             error_remedy(err, "give -w the path of a sanitizer build, such as ./program.asan");
        program_free(&program);
    }
    return ok;
}

static bool check_output_length(const char *folder, struct error *err)
{
    char *absolute = path_absolute(folder);
    size_t length = strlen(absolute);
    free(absolute);
    if (length <= OUTPUT_PATH_MAX_BYTES)
        return true;
    error_set(err, "The output folder's path is too long",
              "it has %zu bytes, and over %u leave no room for the names inside it", length,
              OUTPUT_PATH_MAX_BYTES);
    return error_remedy(err, "give -o a shorter path");
}

bool files_check_campaign(const struct settings *settings, struct error *err)
{
    if (settings->bitmap_path && access(settings->bitmap_path, R_OK) != 0)
        return error_from_errno(err, "Unable to read the bitmap", "open %s", settings->bitmap_path);
    return check_output_length(settings->output, err) &&
           files_check_target(&settings->target, err) && check_input_file(settings, err) &&
           check_sanitizer_builds(&settings->sanitizer_builds, err) && check_summary(settings, err);
}
