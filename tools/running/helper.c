#include "tools/running/helper.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define OUTPUT_MAX_BYTES  (1u << 30)
#define PROGRAM_MAX_BYTES (UINT64_C(4) << 30)

/* The versions of an LLVM command that are looked for, the newest first. */
#define NEWEST_LLVM 40u
#define OLDEST_LLVM 14u

static char *find_versioned(const char *name, unsigned version)
{
    char *versioned = text_format("%s-%u", name, version);
    char *path = path_search(getenv("PATH"), versioned);
    free(versioned);
    return path;
}

char *helper_find_llvm(const char *name, unsigned version, struct error *err)
{
    char *path = version ? find_versioned(name, version) : NULL;
    if (!path)
        path = path_search(getenv("PATH"), name);
    for (version = NEWEST_LLVM; !path && version >= OLDEST_LLVM; version--)
        path = find_versioned(name, version);
    if (!path) {
        error_set(err, "A program is missing", "there is no %s in PATH", name);
        error_remedy(err, "install it; Debian and Ubuntu have it in the llvm package");
    }
    return path;
}

pid_t helper_start(char *const *argv, int input_fd, int output_fd, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    pid_t id = 0;
    int failure = posix_spawnp(&id, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!failure)
        return id;
    errno = failure;
    error_from_errno(err, "A program is missing", "start %s", argv[0]);
    return 0;
}

static char *run_between(char *const *argv, int input_fd, int output_fd, size_t *size,
                         struct error *err)
{
    int status;
    pid_t id = helper_start(argv, input_fd, output_fd, err);
    if (!id)
        return NULL;
    if (waitpid(id, &status, 0) != id || status != 0) {
        error_set(err, "A program has failed", "%s did not finish its work", argv[0]);
        error_remedy(err, "see its message above");
        return NULL;
    }
    char *path = text_format("/proc/self/fd/%d", output_fd);
    char *output = (char *)file_read(path, OUTPUT_MAX_BYTES, size, err);
    free(path);
    return output;
}

char *helper_run(char *const *argv, const char *input, size_t *size, struct error *err)
{
    char *output = NULL;
    int input_fd = memfd_create("input", MFD_CLOEXEC);
    int output_fd = memfd_create("output", MFD_CLOEXEC);
    if (output_fd >= 0 && file_write_all(input_fd, input, strlen(input)) &&
        lseek(input_fd, 0, SEEK_SET) == 0)
        output = run_between(argv, input_fd, output_fd, size, err);
    else
        error_from_errno(err, "Unable to write a file", "make one in memory for %s", argv[0]);
    if (input_fd >= 0)
        close(input_fd);
    if (output_fd >= 0)
        close(output_fd);
    return output;
}

char *helper_search_program(const char *path, const char *mark)
{
    struct error ignored;
    size_t size;
    char *bytes = (char *)file_read(path, PROGRAM_MAX_BYTES, &size, &ignored);
    const char *found = bytes ? memmem(bytes, size, mark, strlen(mark)) : NULL;
    char *rest = found ? text_format("%.64s", found + strlen(mark)) : NULL;
    free(bytes);
    return rest;
}

char *helper_scratch_folder(struct error *err)
{
    const char *chosen = getenv("TMPDIR");
    char *parent = path_absolute(chosen && *chosen ? chosen : "/tmp");
    char *path = path_join(parent, "mobfuzz-XXXXXX");
    if (!mkdtemp(path)) {
        error_from_errno(err, "Unable to create a directory", "make one in %s", parent);
        free(path);
        path = NULL;
    }
    free(parent);
    return path;
}
