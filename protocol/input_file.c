#include "protocol/input_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/syscall.h"

#define INPUT_MODE (S_IFREG | S_IRUSR | S_IWUSR)

static int reopen(struct input_file *file)
{
    /* A target's standard input is tied to the file that is there. Otherwise start anew, since
     * the path may by now be a link to something that must not be overwritten. */
    if (file->stdin_fd < 0 && sys_call(SYS_unlinkat, AT_FDCWD, file->path, 0) == -EISDIR)
        sys_call(SYS_unlinkat, AT_FDCWD, file->path, AT_REMOVEDIR);
    int fd = (int)sys_call(SYS_openat, AT_FDCWD, file->path,
                           O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        fd = sys_move_descriptor(fd, file->lowest_fd);
    if (fd < 0)
        return fd;

    struct stat status = { 0 };
    sys_call(SYS_fstat, fd, &status);
    file->fd = fd;
    file->inode = status.st_ino;
    file->size = (uint64_t)status.st_size;
    return 0;
}

/* Folders within folders that are cleared away. Each level takes a listing's worth of stack. */
#define LITTER_MAX_DEPTH 8

static void remove_litter(int parent, const char *name, const char *kept, unsigned depth)
{
    long fd = sys_call(SYS_openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    _Alignas(struct dirent64) char listing[1024];
    for (long size; (size = sys_call(SYS_getdents64, fd, listing, sizeof listing)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *item = (const struct dirent64 *)(listing + at);
            const char *own = item->d_name;
            at += item->d_reclen;
            bool is_dots = own[0] == '.' && (!own[1] || (own[1] == '.' && !own[2]));
            if (is_dots || strcmp(own, kept) == 0 || sys_call(SYS_unlinkat, fd, own, 0) != -EISDIR)
                continue;
            if (depth < LITTER_MAX_DEPTH)
                remove_litter((int)fd, own, "", depth + 1);
            sys_call(SYS_unlinkat, fd, own, AT_REMOVEDIR);
        }
    }
    sys_call(SYS_close, fd);
}

static void check(struct input_file *file)
{
    struct stat status = { 0 };
    sys_call(SYS_newfstatat, AT_FDCWD, file->path, &status, AT_SYMLINK_NOFOLLOW);
    file->size = (uint64_t)status.st_size;
    if (status.st_ino != file->inode || status.st_mode != INPUT_MODE)
        input_file_close(file);
}

void input_file_empty_folder(const char *path)
{
    remove_litter(AT_FDCWD, path, "", 0);
}

static int overwrite(struct input_file *file, const uint8_t *input, size_t size)
{
    if (file->fd < 0)
        return -EBADF;
    for (size_t written = 0; written < size;) {
        long count = sys_call(SYS_pwrite64, file->fd, input + written, size - written, written);
        if (count < 0)
            return (int)count;
        written += (size_t)count;
    }
    long failure = size < file->size ? sys_call(SYS_ftruncate, file->fd, size) : 0;
    file->size = size;
    return (int)failure;
}

int input_file_write(struct input_file *file, const uint8_t *input, size_t size, bool distrust)
{
    if (file->stdin_fd >= 0)
        sys_call(SYS_lseek, file->stdin_fd, 0, SEEK_SET);
    if (distrust && file->fd >= 0)
        check(file);
    if (distrust && file->own_folder)
        remove_litter(AT_FDCWD, file->own_folder, file->fd >= 0 ? strrchr(file->path, '/') + 1 : "",
                      0);

    int failure = overwrite(file, input, size);
    if (failure != -EBADF)
        return failure;
    failure = reopen(file);
    return failure ? failure : overwrite(file, input, size);
}

void input_file_close(struct input_file *file)
{
    if (file->fd >= 0)
        sys_call(SYS_close, file->fd);
    file->fd = -1;
}
