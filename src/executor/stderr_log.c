#include "executor/stderr_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "protocol/syscall.h"

/* Holds a sanitizer's report with its longest stack. */
#define TAIL_BYTES (32 << 10)

/* Room ahead of the offset, which is kept so that the next runs need no new pages. */
#define HEADROOM_BYTES (1 << 20)

#define BLOCK_BYTES 512 /* the unit of st_blocks */

struct stderr_log stderr_log_open(void)
{
    int fd = sys_move_descriptor(memfd_create("stderr", MFD_CLOEXEC), STDERR_FILENO + 1);
    struct stat status;
    if (fstat(fd, &status) != 0)
        return (struct stderr_log){ 0 };
    return (struct stderr_log){ .fd = fd, .inode = status.st_ino };
}

void stderr_log_close(struct stderr_log *log)
{
    if (log->fd)
        close(log->fd);
    *log = (struct stderr_log){ 0 };
}

void stderr_log_rewind(const struct stderr_log *log)
{
    if (log->fd)
        lseek(log->fd, 0, SEEK_SET);
}

static void discard(const struct stderr_log *log, off_t start, off_t end)
{
    if (start < end)
        fallocate(log->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start);
}

void stderr_log_trim(const struct stderr_log *log)
{
    struct stat status;
    if (!log->fd || fstat(log->fd, &status) != 0 ||
        status.st_blocks < 2 * HEADROOM_BYTES / BLOCK_BYTES)
        return;
    off_t offset = lseek(log->fd, 0, SEEK_CUR);
    discard(log, offset + HEADROOM_BYTES, status.st_size);
    discard(log, 0, offset - TAIL_BYTES);
}

struct output_tail stderr_log_tail(const struct stderr_log *log, struct batch *batch)
{
    off_t end = log->fd ? lseek(log->fd, 0, SEEK_CUR) : 0;
    off_t wanted = CLAMP(end, 0, TAIL_BYTES);
    if (wanted == 0)
        return (struct output_tail){ 0 };
    char *bytes = batch_alloc(batch, (size_t)wanted, 1);
    ssize_t size = pread(log->fd, bytes, (size_t)wanted, end - wanted);
    return (struct output_tail){ bytes, (size_t)MAX(size, 0) };
}
