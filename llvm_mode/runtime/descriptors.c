#include "llvm_mode/runtime/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/numbers.h"
#include "protocol/syscall.h"

static void add(struct descriptors *descriptors, int fd, bool is_inherited)
{
    if (descriptors->count == DESCRIPTORS_MAX) {
        descriptors->is_complete = false;
        return;
    }
    bool is_read_only = (sys_call(SYS_fcntl, fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
    long offset = is_read_only && !is_inherited ? sys_call(SYS_lseek, fd, 0, SEEK_CUR) : -1;
    descriptors->list[descriptors->count++] = (struct descriptor){
        .fd = fd,
        .flags = sys_call(SYS_fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0,
        .offset = MAX(offset, -1),
    };
}

void descriptors_list(struct descriptors *descriptors, const struct request *request,
                      int private_fd)
{
    long folder = sys_call(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY);
    *descriptors = (struct descriptors){ .private_fd = private_fd, .is_complete = folder >= 0 };
    if (folder < 0)
        return;

    alignas(struct dirent64) char entries[2048];
    for (long size; (size = sys_call(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            int fd = sys_number_in(entry->d_name);
            /* Higher ones need no restoring: a run that would change one is released. */
            if (fd >= 0 && fd < private_fd && fd != folder)
                add(descriptors, fd, request->fd_is_inherited[fd]);
            descriptors->has_high_ones |= fd >= private_fd + PRIVATE_FD_COUNT;
            at += entry->d_reclen;
        }
    }
    sys_call(SYS_close, folder);
}

void descriptors_rewind(const struct descriptors *descriptors)
{
    for (unsigned i = 0; i < descriptors->count; i++) {
        const struct descriptor *descriptor = &descriptors->list[i];
        if (descriptor->offset >= 0)
            sys_call(SYS_lseek, descriptor->fd, descriptor->offset, SEEK_SET);
    }
}

bool descriptors_guard(struct descriptors *descriptors)
{
    for (unsigned i = 0; i < descriptors->count; i++) {
        struct descriptor *descriptor = &descriptors->list[i];
        int copy = (int)sys_call(SYS_dup, descriptor->fd);
        descriptor->spare = sys_move_descriptor(copy, descriptors->private_fd);
        if (descriptor->spare < 0)
            return false;
    }
    struct rlimit limit = { 0 };
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    descriptors->programs_limit = limit;
    limit.rlim_cur = MIN(limit.rlim_cur, (rlim_t)descriptors->private_fd);
    return sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL) == 0 &&
           descriptors_restore(descriptors);
}

void descriptors_release(const struct descriptors *descriptors)
{
    for (unsigned i = 0; i < descriptors->count; i++)
        sys_call(SYS_close, descriptors->list[i].spare);
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &descriptors->programs_limit, NULL);
}

struct gap descriptors_first_gap(const struct descriptors *descriptors)
{
    unsigned i = 0;
    while (i < descriptors->count && descriptors->list[i].fd == (int)i)
        i++;
    return (struct gap){ (int)i, i < descriptors->count ? descriptors->list[i].fd
                                                        : descriptors->private_fd };
}

struct descriptor *descriptors_find(struct descriptors *descriptors, int fd)
{
    for (unsigned i = 0; i < descriptors->count; i++)
        if (descriptors->list[i].fd == fd)
            return &descriptors->list[i];
    return NULL;
}

static bool close_between(int first, int end)
{
    return first >= end || sys_call(SYS_close_range, first, end - 1, 0) == 0;
}

bool descriptors_restore(struct descriptors *descriptors)
{
    int next = 0;
    for (unsigned i = 0; i < descriptors->count; i++) {
        struct descriptor *descriptor = &descriptors->list[i];
        if (!close_between(next, descriptor->fd))
            return false;
        if (descriptor->is_changed &&
            sys_call(SYS_dup3, descriptor->spare, descriptor->fd, descriptor->flags) < 0)
            return false;
        descriptor->is_changed = false;
        next = descriptor->fd + 1;
    }
    descriptors_rewind(descriptors);
    return close_between(next, descriptors->private_fd);
}
