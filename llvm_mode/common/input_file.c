#include "llvm_mode/common/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "llvm_mode/common/syscall.h"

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

static void check(struct input_file *file)
{
    struct stat status = { 0 };
    sys_call(SYS_newfstatat, AT_FDCWD, file->path, &status, AT_SYMLINK_NOFOLLOW);
    file->size = (uint64_t)status.st_size;
    if (status.st_ino != file->inode || status.st_mode != INPUT_MODE)
        input_file_close(file);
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
