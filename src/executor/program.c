#include "executor/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "protocol/afl.h"
#include "protocol/channel.h"

/* AFL's convention for MemorySanitizer, which users' own options may still ask for. */
#define SANITIZER_EXIT_CODE 86

/* LeakSanitizer's own, with which AFL++'s __AFL_LEAK_CHECK exits whatever the options say. */
#define LEAK_EXIT_CODE 23

static char *find_program(const char *name, struct error *err)
{
    char *path = !strchr(name, '/')         ? path_search(getenv("PATH"), name)
                 : path_is_executable(name) ? text_copy(name)
                                            : NULL;
    if (path)
        return path;

    const char *headline = "Program not found or not executable";
    if (path_is_executable(name)) {
        error_set(err, headline, "%s is in the current folder, which is not in PATH", name);
        error_remedy(err, "name it as ./%s", name);
    } else if (path_exists(name)) {
        error_set(err, headline, "%s is not a file that you may execute", name);
        error_remedy(err, "name the program itself, and check its permissions (chmod +x)");
    } else {
        error_set(err, headline, "there is no %s%s", name, strchr(name, '/') ? "" : " in PATH");
        error_remedy(err, "check the path after --, and that the program was built");
    }
    return NULL;
}

static bool has_string(const char *bytes, size_t size, const char *string)
{
    return memmem(bytes, size, string, strlen(string) + 1) != NULL;
}

static void read_signatures(struct program *program)
{
    int fd = open(program->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return;

    program->is_instrumented = has_string(bytes, size, AFL_MAP_VARIABLE);
    program->is_persistent = has_string(bytes, size, "##SIG_AFL_PERSISTENT##");
    program->is_deferred = has_string(bytes, size, "##SIG_AFL_DEFER_FORKSRV##");
    program->knows_channel = has_string(bytes, size, CHANNEL_VARIABLE);
    program->may_take_input_kinds =
        has_string(bytes, size, INPUT_SCRATCH_VARIABLE) || (size > 2 && starts_with(bytes, "#!"));
    program->starts_by_libc = has_string(bytes, size, "__libc_start_main");
    program->has_sized_map = has_string(bytes, size, "AFL_MAP_SIZE");

    /* Our runtime names some sanitizers' start-up functions, so those prove nothing. */
    if (has_string(bytes, size, "__asan_version_mismatch_check_v8"))
        program->leaks.checker = CHECKER_IN_ASAN;
    else if (has_string(bytes, size, "__lsan_init") || has_string(bytes, size, "liblsan.so.0"))
        program->leaks.checker = CHECKER_ALONE;
    program->has_sanitizer = program->leaks.checker != CHECKER_UNSEEN ||
                             has_string(bytes, size, "__msan_warning") ||
                             has_string(bytes, size, "__tsan_func_entry");
    if (program->leaks.checker != CHECKER_UNSEEN)
        leak_checks_search_file(&program->leaks.built_in, bytes, size);
    program->file_hash = hash_bytes(bytes, size);
    munmap(bytes, size);
}

static bool learn_leak_checks(struct program *program, const struct target_config *config,
                              struct error *err)
{
    struct word_list variables = { 0 };
    bool ok = word_list_inherit(&variables, config->environment, err);
    if (ok)
        leak_checks_foresee(&program->leaks, program->path, &variables);
    word_list_free(&variables);
    return ok;
}

/* Only a runtime that answers our question checks after each turn of its loop. Another checks at
 * exit, so it gets one input for each process unless the user insists. */
static void suit_loop_to_leak_checks(struct program *program, const struct target_config *config)
{
    const struct leak_checks *leaks = &program->leaks;
    program->has_unchecked_loop = program->is_persistent && leaks->are_on &&
                                  leaks->checker != CHECKER_UNSEEN && !leaks->built_in.can_answer;
    if (program->has_unchecked_loop && config->executor != EXECUTOR_PERSISTENT)
        program->is_persistent = false;
}

bool program_inspect(struct program *program, const struct target_config *config, struct error *err)
{
    *program = (struct program){ .path = find_program(config->argv[0], err) };
    if (!program->path)
        return false;
    read_signatures(program);
    program->is_persistent |= config->force_persistent;
    program->is_deferred |= config->force_deferred;
    if (!learn_leak_checks(program, config, err))
        return false;
    suit_loop_to_leak_checks(program, config);
    return true;
}

void program_mark_crash_statuses(const struct program *program, bool is_crash[256])
{
    is_crash[SANITIZER_EXIT_CODE] = program->has_sanitizer;
    is_crash[LEAK_EXIT_CODE] = program->leaks.checker != CHECKER_UNSEEN && program->leaks.are_on;
}

void program_free(struct program *program)
{
    free(program->path);
    free(program->qemu_path);
    free(program->translator_path);
    free(program->guard_path);
    free(program->leaks.built_in.text);
}
