#include "base/result_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* /dev/stdout and its kin may lead to a regular file, and must still not be replaced. */
static bool is_written_in_place(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
           (!S_ISREG(status.st_mode) || strncmp(path, "/dev/", 5) == 0 ||
            strncmp(path, "/proc/", 6) == 0);
}

bool write_result(const char *path, const void *bytes, size_t size, struct error *err)
{
    bool is_stdout = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    if (!is_stdout && !is_written_in_place(path))
        return file_write(path, bytes, size, err);

    int fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    bool ok = fd >= 0 && file_write_all(fd, bytes, size);
    if (!ok)
        error_from_errno(err, "Unable to write the result", "write to %s", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

static bool check_not_on_command_line(const char *path, char *const *argv, struct error *err)
{
    for (; *argv; argv++) {
        if (path_same_file(path, *argv)) {
            error_set(err, "The output is also an input", "the result would replace %s", *argv);
            return error_remedy(err, "choose another path for it");
        }
    }
    return true;
}

bool check_result_path(const char *path, char *const *target_argv, struct error *err)
{
    if (strcmp(path, "-") == 0 || is_written_in_place(path))
        return true;
    if (!check_not_on_command_line(path, target_argv, err))
        return false;
    char *parent = path_parent(path);
    bool ok = access(parent, W_OK) == 0;
    if (ok && path_is_folder(path)) {
        ok = false;
        errno = EISDIR;
    }
    if (!ok)
        error_from_errno(err, "Unable to write the result", "create %s", path);
    free(parent);
    return ok;
}
