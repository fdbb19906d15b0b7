#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

static const char READ_FAILED[] = "Unable to read a file";
static const char WRITE_FAILED[] = "Unable to write a file";

/* Stops once it has more than max_bytes. The file's own size is only a hint: pipes and /proc files
 * give none, and a file may grow meanwhile. */
static uint8_t *read_to_end(int fd, size_t max_bytes, size_t *size)
{
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 ? MIN((size_t)status.st_size, max_bytes) : 0;
    size_t capacity = expected + 2; /* a byte to notice the end with, and the NUL */
    uint8_t *bytes = memory_alloc(capacity, 1);

    for (*size = 0; *size <= max_bytes;) {
        bytes = memory_grow(bytes, &capacity, *size + 2, 1);
        ssize_t count = read(fd, bytes + *size, capacity - *size - 1);
        if (count == 0)
            break;
        if (count > 0) {
            *size += (size_t)count;
        } else if (errno != EINTR) {
            free(bytes);
            return NULL;
        }
    }
    return bytes;
}

uint8_t *file_read(const char *path, size_t max_bytes, size_t *size, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_from_errno(err, READ_FAILED, "open %s", path);
        return NULL;
    }
    uint8_t *bytes = read_to_end(fd, max_bytes, size);
    if (!bytes) {
        error_from_errno(err, READ_FAILED, "read %s", path);
    } else if (*size > max_bytes) {
        error_set(err, "File is too big", "%s holds more than %zu bytes", path, max_bytes);
        error_remedy(err, "use a smaller file");
        free(bytes);
        bytes = NULL;
    }
    close(fd);
    return bytes;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const uint8_t *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* Never opens an existing file, which could be a link to something that must not change. */
static bool write_new_file(const char *path, const void *bytes, size_t size)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0600);
    if (fd < 0 && errno == EEXIST && unlink(path) == 0)
        fd = open(path, flags, 0600);
    if (fd < 0)
        return false;

    bool written = file_write_all(fd, bytes, size);
    /* A network file system may report a full disk only here. */
    return close(fd) == 0 && written;
}

bool file_write_via(const char *temporary, const char *path, const void *bytes, size_t size,
                    struct error *err)
{
    if (write_new_file(temporary, bytes, size) && rename(temporary, path) == 0)
        return true;
    error_from_errno(err, WRITE_FAILED, "write %s", path);
    int reason = errno;
    unlink(temporary);
    errno = reason;
    return false;
}

/* Not made from the file's name, which may already be as long as a name can be. */
char *file_temporary_in(const char *folder)
{
    return text_format("%s/" TEMPORARY_PREFIX "%ld", folder, (long)getpid());
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *err)
{
    char *folder = path_parent(path);
    char *temporary = file_temporary_in(folder);
    free(folder);
    bool written = file_write_via(temporary, path, bytes, size, err);
    free(temporary);
    return written;
}

bool file_link_or_copy(const char *source, const char *path, struct error *err)
{
    if (linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (errno == EEXIST)
        return error_from_errno(err, WRITE_FAILED, "create %s", path);

    size_t size;
    uint8_t *bytes = file_read(source, SIZE_MAX, &size, err);
    bool copied = bytes && file_write(path, bytes, size, err);
    free(bytes);
    return copied;
}

bool file_remove(const char *path, struct error *err)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    return error_from_errno(err, "Unable to delete a file", "delete %s", path);
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_lies_within(const char *path, const char *folder)
{
    char *outer = realpath(folder, NULL);
    char *inner = outer ? realpath(path, NULL) : NULL;
    bool within = inner && starts_with(inner, outer) &&
                  (inner[strlen(outer)] == '/' || inner[strlen(outer)] == '\0');
    free(inner);
    free(outer);
    return within;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_join(const char *folder, const char *name)
{
    bool needs_slash = *path_name(folder) != '\0';
    return text_format("%s%s%s", folder, needs_slash ? "/" : "", name);
}

static size_t without_last_slashes(const char *path, size_t length)
{
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

char *path_parent(const char *path)
{
    size_t length = without_last_slashes(path, strlen(path));
    while (length > 0 && path[length - 1] != '/')
        length--;
    if (length == 0)
        return text_copy(".");
    return text_format("%.*s", (int)without_last_slashes(path, length), path);
}

char *path_absolute(const char *path)
{
    char *current = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *absolute =
        current ? path_join(current, path + (starts_with(path, "./") ? 2 : 0)) : text_copy(path);
    free(current);
    return absolute;
}

bool path_is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *path_search(const char *folders, const char *name)
{
    while (folders) {
        int length = (int)strcspn(folders, ":");
        char *path = length ? text_format("%.*s/%s", length, folders, name) : path_join(".", name);
        if (path_is_executable(path))
            return path;
        free(path);
        folders = folders[length] ? folders + length + 1 : NULL;
    }
    return NULL;
}

char *path_of_own_library(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *beside = path_parent(self ? self : ".");
    char *installed = path_join(beside, "../lib/afl");
    const char *folders[] = { getenv("AFL_PATH"), beside, installed };
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !found; i++) {
        char *path = path_join(folders[i] ? folders[i] : beside, name);
        found = realpath(path, NULL);
        free(path);
    }
    free(installed);
    free(beside);
    free(self);
    return found;
}
