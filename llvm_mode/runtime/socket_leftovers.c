#include "llvm_mode/runtime/socket_leftovers.h"

#include <poll.h>
#include <sys/stat.h>

#include "protocol/channel.h"
#include "protocol/syscall.h"

/* Of one descriptor: more than a pipe holds, but an end to a timer that keeps firing. */
#define MOST_READS 1024

static uint64_t inherited_inodes[PRIVATE_FD_END];
static struct pollfd empty[PRIVATE_FD_END];
static unsigned empty_count;

/* 0 if it is not open. */
static uint64_t inode_of(int fd)
{
    struct stat status = { 0 };
    sys_call(SYS_fstat, fd, &status);
    return status.st_ino;
}

static bool any_is_ready(struct pollfd *list, unsigned count)
{
    return sys_call(SYS_ppoll, list, count, &(struct timespec){ 0 }) > 0;
}

void leftovers_install(void)
{
    for (int fd = 0; fd < PRIVATE_FD_END; fd++)
        inherited_inodes[fd] = inode_of(fd);
}

void leftovers_settle(void)
{
    for (int fd = 0; fd < PRIVATE_FD_END; fd++) {
        uint64_t inode = inode_of(fd);
        empty[empty_count] = (struct pollfd){ .fd = fd, .events = POLLIN };
        if (inode && inode != inherited_inodes[fd] && !any_is_ready(&empty[empty_count], 1))
            empty_count++;
    }
}

static void drain(struct pollfd *descriptor)
{
    char bytes[4096];
    for (unsigned reads = 0; reads < MOST_READS && any_is_ready(descriptor, 1); reads++)
        if (sys_call(SYS_read, descriptor->fd, bytes, sizeof bytes) <= 0)
            return;
}

void leftovers_discard(void)
{
    if (!any_is_ready(empty, empty_count))
        return;
    for (unsigned i = 0; i < empty_count; i++)
        if (empty[i].revents)
            drain(&empty[i]);
}
