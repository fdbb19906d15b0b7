#include "corpus/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/shell.h"
#include "base/text.h"
#include "corpus/earlier_run.h"
#include "corpus/layout.h"
#include "corpus/setup_file.h"

/* How long, and how often, the lock of an output folder that is in use is tried again. */
#define LOCK_PATIENCE_MS 1000u
#define LOCK_NAP_MS      20u

/* AFL++ imports only from an instance that has this file. */
static const char MAIN_MARKER[] = "is_main_node";

char *output_path(const struct output *output, const char *format, ...)
{
    char inside[PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(inside, sizeof inside, format, args);
    va_end(args);
    return path_join(output->path, inside);
}

bool output_write(const struct output *output, const char *name, const void *bytes, size_t size,
                  struct error *err)
{
    char *path = path_join(output->path, name);
    /* EXDEV: the user has put a sub-folder, such as crashes/, on another file system. */
    bool written = file_write_via(output->temporary, path, bytes, size, err) ||
                   (errno == EXDEV && file_write(path, bytes, size, err));
    free(path);
    return written;
}

/* The folder itself or the instance that AFL++ would make in it, whichever has a queue; or NULL. */
static char *find_campaign(const char *folder)
{
    if (earlier_run_has_queue(folder))
        return text_copy(folder);
    char *nested = path_join(folder, AFLPP_INSTANCE);
    if (earlier_run_has_queue(nested))
        return nested;
    free(nested);
    return NULL;
}

/* The campaign whose queue this is, or NULL if it is a plain folder of seeds. */
static char *campaign_of_queue(const char *seed_path)
{
    char *resolved = realpath(seed_path, NULL);
    bool is_queue = resolved && strcmp(path_name(resolved), "queue") == 0;
    char *campaign = is_queue ? path_parent(resolved) : NULL;
    free(resolved);
    return campaign;
}

static bool find_seeds(struct output *output, struct error *err)
{
    const char *input = output->config.input;
    if (access(input, R_OK) != 0) {
        error_from_errno(err, "Unable to open the input directory", "open %s", input);
        return error_remedy(err, "give -i a folder with one or more small, valid inputs");
    }
    if (path_same_file(input, output->path) || path_same_file(input, output->config.folder)) {
        error_set(err, "Input and output directories can't be the same", "both are %s", input);
        return error_remedy(err, "resume with -i -, or give -o another folder");
    }

    char *campaign = find_campaign(input);
    output->seed_path = campaign ? path_join(campaign, "queue") : text_copy(input);
    if (output->in_place)
        free(campaign);
    else
        output->resumed_folder = campaign ? campaign : campaign_of_queue(input);
    return true;
}

static bool is_cleared(const struct output *output, const char *path)
{
    static const char *const folders[] = { "queue", INTERRUPTED_RESUME, "pareto", FINDING_FOLDERS };
    bool cleared = false;
    for (size_t i = 0; !cleared && i < COUNT_OF(folders); i++) {
        char *folder = path_join(output->path, folders[i]);
        cleared = path_lies_within(path, folder);
        free(folder);
    }
    return cleared;
}

static bool check_survives_clearing(const struct output *output, const char *path,
                                    struct error *err)
{
    if (!is_cleared(output, path))
        return true;
    error_set(err, "Input directory is inside the output directory",
              "a fresh start in %s would take away %s", output->path, path);
    return error_remedy(err, "resume with -i -, or give -o another folder");
}

/* Seeds outside the output folder may still be symbolic links into it. */
static bool check_seeds_survive_clearing(const struct output *output, struct error *err)
{
    struct input_list seeds = { 0 };
    bool ok = check_survives_clearing(output, output->seed_path, err);
    if (ok && earlier_run_has_queue(output->path))
        ok = folder_find_inputs(output->seed_path, SIZE_MAX, output->config.folder, &seeds, err);
    for (size_t i = 0; ok && i < seeds.count; i++)
        ok = check_survives_clearing(output, seeds.files[i].path, err);
    input_list_free(&seeds);
    return ok;
}

/* The program would ignore its inputs, and the tools would forget how to repeat its crashes. */
static bool keeps_input_kind(const struct output *output, struct error *err)
{
    const struct target_config *target = output->config.target;
    if (!target || target->input_kind != INPUT_FILE)
        return true;
    char *path = path_join(output->path, SETUP_FILE);
    char *setup = (char *)file_read(path, SIZE_MAX, &(size_t){ 0 }, &(struct error){ 0 });
    char *kind = setup ? setup_file_text(setup, "input") : NULL;
    bool is_kept = !kind;
    if (kind) {
        error_set(err, "The campaign had another kind of input", "%s was fuzzed with --input %s",
                  output->path, kind);
        error_remedy(err, "add --input %s, or start a new campaign with its queue as seeds", kind);
    }
    free(kind);
    free(setup);
    free(path);
    return is_kept;
}

/* Decides where the results go and where the first inputs come from. Changes nothing on disk. */
static bool plan(struct output *output, struct error *err)
{
    const struct output_config *config = &output->config;
    output->path =
        config->instance ? path_join(config->folder, config->instance) : text_copy(config->folder);

    bool must_resume = strcmp(config->input, "-") == 0;
    if (must_resume || config->auto_resume)
        output->resumed_folder = find_campaign(output->path);

    if (output->resumed_folder) {
        output->in_place = true;
        free(output->path);
        output->path = text_copy(output->resumed_folder);
        if (!keeps_input_kind(output, err))
            return false;
        /* A run that left no statistics may have been stopped before it had copied every seed. */
        bool needs_seeds = !must_resume && !earlier_run_read(output->path).has_stats;
        return !needs_seeds || !path_exists(config->input) || find_seeds(output, err);
    }
    if (must_resume) {
        error_set(err, "Resume attempted but old output directory not found",
                  "%s holds no queue to resume from", output->path);
        return error_remedy(err, "check -o, -M and -S, or start afresh with -i and a seed folder");
    }
    return find_seeds(output, err) && check_seeds_survive_clearing(output, err);
}

/* The last holder may have been told to stop a moment ago. */
static bool take_lock(int fd)
{
    for (unsigned waited_ms = 0; flock(fd, LOCK_EX | LOCK_NB) != 0; waited_ms += LOCK_NAP_MS) {
        if (errno != EWOULDBLOCK || waited_ms >= LOCK_PATIENCE_MS)
            return false;
        usleep(1000 * LOCK_NAP_MS);
    }
    return true;
}

/* On the folder itself, as AFL and AFL++ do, so that each fuzzer keeps the others out. */
static bool lock(struct output *output, struct error *err)
{
    int fd = open(output->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(err, "Unable to open a directory", "open %s", output->path);
    if (!take_lock(fd)) {
        if (errno == EWOULDBLOCK) {
            close(fd);
            error_set(err, "Directory is in use", "another fuzzer is running in %s", output->path);
            return error_remedy(err, "give -o another folder, or each instance its own -S name");
        }
        log_warning("Cannot lock %s (%s): take care that no other fuzzer uses it", output->path,
                    strerror(errno));
    }
    output->lock_fd = fd;
    return true;
}

static bool create_subfolder(const struct output *output, const char *parent, const char *name,
                             struct error *err)
{
    char *path = output_path(output, "%s%s", parent, name);
    bool created = folder_create(path, err);
    free(path);
    return created;
}

static bool create_subfolders(const struct output *output, struct error *err)
{
    static const char *const results[] = { "queue", "crashes", "hangs", "pareto" };
    static const char *const markers[] = { QUEUE_STATE_FOLDERS };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(results); i++)
        ok = create_subfolder(output, "", results[i], err);
    for (size_t i = 0; ok && i < COUNT_OF(markers); i++)
        ok = create_subfolder(output, "queue/", markers[i], err);
    return ok && (!output->config.instance || create_subfolder(output, "", ".synced", err));
}

/* In AFL++'s form. Its afl-whatsup finds instances by this file. */
static bool write_fuzzer_setup(const struct output *output, struct error *err)
{
    struct text_buffer text = { 0 };
    text_append(&text, "# environment variables:\n");
    for (char **variable = environ; *variable; variable++) {
        const char *value = strchr(*variable, '=');
        if (value && (starts_with(*variable, "AFL_") || starts_with(*variable, "MOBFUZZ_"))) {
            text_append(&text, "%.*s", (int)(value - *variable), *variable);
            shell_append(&text, "=", value + 1);
            text_append(&text, "\n");
        }
    }
    char *const *argv = output->config.fuzzer_argv;
    for (size_t i = 0; argv[i]; i++)
        shell_append_quoted(&text, i == 0 ? "# command line:\n" : " ", argv[i]);
    text_append(&text, "\n");
    bool written = output_write(output, "fuzzer_setup", text.text, text.size, err);
    free(text.text);
    return written;
}

/* How the program is run, for other people's tools and for ours. */
static bool write_setup(const struct output *output, struct error *err)
{
    const struct output_config *config = &output->config;
    struct text_buffer lines = { 0 };
    for (char *const *argument = config->target_argv; *argument; argument++)
        text_append(&lines, "%s\n", *argument);
    char *setup = setup_file_compose(output->path, config->target, config->target_argv,
                                     config->sanitizer_builds, config->sanitizer_build_count);
    bool written = output_write(output, "cmdline", lines.text, lines.size, err) &&
                   output_write(output, SETUP_FILE, setup, strlen(setup), err) &&
                   write_fuzzer_setup(output, err);
    free(setup);
    free(lines.text);
    return written;
}

static void remove_main_marker(const struct output *output)
{
    char *path = path_join(output->path, MAIN_MARKER);
    unlink(path);
    free(path);
}

static bool prepare(struct output *output, struct error *err)
{
    output->temporary = file_temporary_in(output->path);
    if (output->resumed_folder) {
        struct earlier_run run = earlier_run_read(output->resumed_folder);
        output->resumed_timeout_ms = run.timeout_ms;
        output->resumed_entry_id = run.entry_id;
    }
    bool ready = output->in_place ? earlier_run_continue(output->path, err)
                                  : earlier_run_clear(output->path, err);
    if (!ready || !create_subfolders(output, err) || !write_setup(output, err))
        return false;
    remove_main_marker(output);
    return !output->config.is_main || output_write(output, MAIN_MARKER, "", 0, err);
}

bool output_open(struct output *output, const struct output_config *config, struct error *err)
{
    *output = (struct output){ .config = *config, .lock_fd = -1 };
    if (plan(output, err) && folder_create(output->path, err) && lock(output, err) &&
        prepare(output, err))
        return true;
    output_close(output);
    return false;
}

bool output_check(const struct output_config *config, struct error *err)
{
    struct output output = { .config = *config, .lock_fd = -1 };
    bool ok = plan(&output, err) && (!path_exists(output.path) || lock(&output, err)) &&
              (output.in_place || earlier_run_may_clear(output.path, err));
    output_close(&output);
    return ok;
}

void output_close(struct output *output)
{
    if (output->path && output->lock_fd >= 0) {
        if (output->config.is_main)
            remove_main_marker(output);
        close(output->lock_fd);
    }
    free(output->path);
    free(output->seed_path);
    free(output->resumed_folder);
    free(output->temporary);
    *output = (struct output){ .lock_fd = -1 };
}
