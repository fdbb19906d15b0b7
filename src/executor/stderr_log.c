#include "executor/stderr_log.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "protocol/channel.h"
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
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_FSIZE, &limit);
    bool is_sized = limit.rlim_cur >= STDERR_LOG_BYTES && ftruncate(fd, STDERR_LOG_BYTES) == 0;
    return (struct stderr_log){ .fd = fd, .inode = status.st_ino, .is_sized = is_sized };
}

void stderr_log_close(struct stderr_log *log)
{
    if (log->fd)
        close(log->fd);
    *log = (struct stderr_log){ 0 };
}

void stderr_log_rewind(const struct stderr_log *log)
{
    if (log->fd && (!log->is_sized || ftruncate(log->fd, STDERR_LOG_BYTES) == 0))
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

/* Reads the last bytes from start to end, as many as there is room for. */
static size_t read_end(const struct stderr_log *log, off_t start, off_t end, char *bytes)
{
    off_t wanted = CLAMP(end - start, 0, TAIL_BYTES);
    ssize_t size = pread(log->fd, bytes, (size_t)wanted, end - wanted);
    return (size_t)MAX(size, 0);
}

struct output_tail stderr_log_tail(const struct stderr_log *log, struct batch *batch)
{
    struct stat status;
    if (!log->fd || fstat(log->fd, &status) != 0)
        return (struct output_tail){ 0 };
    bool was_emptied = log->is_sized && status.st_size < STDERR_LOG_BYTES;
    off_t end = was_emptied ? status.st_size : lseek(log->fd, 0, SEEK_CUR);

    char both[2 * TAIL_BYTES];
    size_t size = end < STDERR_LOG_BYTES ? read_end(log, 0, end, both) : 0;
    size += read_end(log, STDERR_LOG_BYTES, status.st_size, both + size);
    size_t kept = MIN(size, TAIL_BYTES);
    return (struct output_tail){ memcpy(batch_alloc(batch, kept, 1), both + size - kept, kept),
                                 kept };
}
