#include "llvm_mode/runtime/reset_calls.h"

#ifdef __x86_64__

#include <errno.h>
#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/reset_streams.h"
#include "llvm_mode/runtime/reset_waits.h"

static bool is_private(const struct descriptors *descriptors, int fd)
{
    return fd >= descriptors->private_fd && fd < descriptors->private_fd + PRIVATE_FD_COUNT;
}

static void note_change(struct descriptors *descriptors, int fd)
{
    if (fd == STDERR_FILENO)
        streams_unbuffer_stderr();
    struct descriptor *original = descriptors_find(descriptors, fd);
    if (original)
        original->is_changed = true;
}

/* For a call that closes or replaces fd, or sets its flags. */
static bool change_descriptor(struct descriptors *descriptors, struct call *call, int fd)
{
    if (fd >= descriptors->private_fd || is_private(descriptors, (int)call->args[0]))
        return false;
    note_change(descriptors, fd);
    return call_perform(call);
}

/* A loop that closes every number does not get ours. The channel's is open in a fork too. */
static bool serve_close(struct descriptors *descriptors, struct call *call)
{
    int fd = (int)call->args[0];
    if (fd < descriptors->private_fd)
        return change_descriptor(descriptors, call, fd);
    call->result = fd == descriptors->private_fd ? 0 : -EBADF;
    return is_private(descriptors, fd);
}

static bool serve_close_range(struct descriptors *descriptors, struct call *call)
{
    unsigned first = (unsigned)call->args[0];
    unsigned last = MIN((unsigned)call->args[1], (unsigned)descriptors->private_fd - 1);
    if (first > last || ((unsigned)call->args[2] & ~CLOSE_RANGE_CLOEXEC) ||
        descriptors->has_high_ones)
        return false;
    for (unsigned i = 0; i < descriptors->count; i++)
        if ((unsigned)descriptors->list[i].fd - first <= last - first)
            note_change(descriptors, descriptors->list[i].fd);
    call->result = sys_call(SYS_close_range, first, last, call->args[2]);
    return true;
}

/* What belongs to the open file ends with it, or else outlasts a run under fork too. */
static bool serve_fcntl(struct descriptors *descriptors, struct call *call)
{
    int fd = (int)call->args[0];
    switch ((int)call->args[1]) {
    case F_SETFD:
    case F_SETLK: /* the process's locks end when the descriptor is put back */
    case F_SETLKW:
        return change_descriptor(descriptors, call, fd);
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return call->args[2] < descriptors->private_fd && call_perform(call);
    case F_SETFL:
        return !is_private(descriptors, fd) && !(call->args[2] & O_ASYNC) && call_perform(call);
    case F_GETLK:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
    case F_ADD_SEALS:
    case F_GET_SEALS:
        return !is_private(descriptors, fd) && call_perform(call);
    default:
        return false;
    }
}

static bool serve_ioctl(struct descriptors *descriptors, struct call *call)
{
    switch ((uint32_t)call->args[1]) {
    case FIOCLEX:
    case FIONCLEX:
        return change_descriptor(descriptors, call, (int)call->args[0]);
    case FIOASYNC:
    case TIOCSCTTY:
    case TIOCNOTTY:
        return false;
    case FIGETBSZ:
    case FS_IOC_GETFLAGS:
    case FS_IOC_FIEMAP:
        return call_perform(call);
    default: /* the rest of a terminal's, which are not about the process */
        return _IOC_TYPE(call->args[1]) == 'T' && call_perform(call);
    }
}

/* Programs give up privileges that they do not have. The call takes count ids, and -1 keeps one. */
static bool keep_ids(struct call *call, long query, unsigned count)
{
    unsigned real = 0, effective = 0, saved = 0;
    sys_call(query, &real, &effective, &saved);
    for (unsigned i = 0; i < count; i++)
        if ((unsigned)call->args[i] != real && (int)call->args[i] != -1)
            return false;
    return real == effective && real == saved && call_perform(call);
}

static bool serve_prctl(struct changes *changes, struct call *call)
{
    switch ((int)call->args[0]) {
    case PR_SET_NAME:
    case PR_GET_NAME:
        return threads_serve(&changes->threads, call);
    case PR_CAPBSET_READ:
    case PR_GET_DUMPABLE:
    case PR_GET_KEEPCAPS:
    case PR_GET_SECUREBITS:
        return call_perform(call);
    default:
        return false;
    }
}

static bool change_files(struct changes *changes, struct call *call)
{
    changes->has_changed_files = true;
    return call_perform(call);
}

/* Not strstr, which a sanitizer would check, nor snprintf, which the program may have replaced. */
static bool holds_number(const char *text, long number)
{
    for (; *text; text++) {
        long value = 0;
        for (const char *digit = text; *digit >= '0' && *digit <= '9' && value < number; digit++)
            value = 10 * value + (*digit - '0');
        if (value == number)
            return true;
    }
    return false;
}

/* For a call that makes one name, removes one, or both. 0 stands for no name. */
static bool change_names(struct changes *changes, struct call *call, long made, long removed)
{
    change_files(changes, call);
    if (call->result >= 0)
        changes->names_with_our_id +=
            (made && holds_number((const char *)made, changes->process_id)) -
            (removed && holds_number((const char *)removed, changes->process_id));
    return true;
}

static bool bind_name(struct changes *changes, struct call *call)
{
    const struct sockaddr_un *address = (const struct sockaddr_un *)call->args[1];
    return address->sun_family == AF_UNIX ? change_names(changes, call, (long)address->sun_path, 0)
                                          : call_perform(call);
}

static bool is_under_proc(const char *path)
{
    const char *prefix = "/proc/";
    while (*prefix && *path++ == *prefix)
        prefix++;
    return !*prefix;
}

/* Writing to a file of /proc changes the process. But names there also lead to ordinary files, as
 * /proc/self/fd/1 does, and others lead there, so only the open file can tell. */
static bool serve_open(struct changes *changes, struct call *call, long folder, long path,
                       long flags)
{
    if (waits_in_open(&changes->threads, (int)folder, (const char *)path, flags))
        return false;
    if (!(flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
        return call_perform(call);
    bool makes_name = flags & O_CREAT && !is_under_proc((const char *)path);
    change_names(changes, call, makes_name ? path : 0, 0);
    struct statfs system;
    if (call->result < 0 || sys_call(SYS_fstatfs, call->result, &system) < 0 ||
        system.f_type != PROC_SUPER_MAGIC)
        return true;
    sys_call(SYS_close, call->result);
    return false;
}

/* The server may be late in killing a run, but not by more than the second term. */
static uint64_t time_left_ns(const struct progress *progress)
{
    uint64_t deadline_ns = progress->deadline_ns;
    if (deadline_ns == 0 || deadline_ns == DEADLINE_CONDEMNED)
        return UINT64_MAX;
    return deadline_ns - progress->started_ns + SERVER_SUSPENDED_MS * NS_PER_MS;
}

static bool serve_file_call(struct changes *changes, struct call *call)
{
    const long *args = call->args;
    switch (call->number) {
    case SYS_open:
        return serve_open(changes, call, AT_FDCWD, args[0], args[1]);
    case SYS_creat:
        return serve_open(changes, call, AT_FDCWD, args[0], O_CREAT);
    case SYS_openat:
        return serve_open(changes, call, args[0], args[1], args[2]);
    case SYS_bind:
        return bind_name(changes, call);
    case SYS_mkdir:
        return change_names(changes, call, args[0], 0);
    case SYS_mkdirat:
    case SYS_link:
    case SYS_symlink:
        return change_names(changes, call, args[1], 0);
    case SYS_symlinkat:
        return change_names(changes, call, args[2], 0);
    case SYS_linkat:
        return change_names(changes, call, args[3], 0);
    case SYS_unlink:
    case SYS_rmdir:
        return change_names(changes, call, 0, args[0]);
    case SYS_unlinkat:
        return change_names(changes, call, 0, args[1]);
    case SYS_rename:
        return change_names(changes, call, args[1], args[0]);
    case SYS_renameat:
    case SYS_renameat2:
        return change_names(changes, call, args[3], args[1]);
    case SYS_truncate:
    case SYS_chmod:
    case SYS_fchmod:
    case SYS_fchmodat:
    case SYS_fchown:
    case SYS_chown:
    case SYS_lchown:
    case SYS_fchownat:
    case SYS_utime:
    case SYS_utimes:
    case SYS_utimensat:
    case SYS_setxattr:
    case SYS_lsetxattr:
    case SYS_fsetxattr:
    case SYS_removexattr:
    case SYS_lremovexattr:
    case SYS_fremovexattr:
        return change_files(changes, call);
    default:
        return false;
    }
}

bool calls_serve(struct changes *changes, struct call *call, const struct progress *progress)
{
    const long *args = call->args;
    switch (call->number) {
    case SYS_brk:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_msync:
    case SYS_mincore:
        /* What is kept for reuse would count against the run's own limit, or pass it. */
        if (changes->settings.has_limit)
            reuse_lose_track(&changes->mappings.reuse);
        return mappings_serve(&changes->mappings, call);

    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_sigaltstack:
        return signals_serve(&changes->signals, call);

    case SYS_close:
        return serve_close(&changes->descriptors, call);
    case SYS_close_range:
        return serve_close_range(&changes->descriptors, call);
    case SYS_dup2:
    case SYS_dup3:
        return change_descriptor(&changes->descriptors, call, (int)args[1]);
    case SYS_fcntl:
        return serve_fcntl(&changes->descriptors, call);
    case SYS_ioctl:
        return serve_ioctl(&changes->descriptors, call);

    case SYS_umask:
    case SYS_chdir:
    case SYS_fchdir:
    case SYS_getrlimit:
    case SYS_setrlimit:
    case SYS_prlimit64:
        return settings_serve(&changes->settings, &changes->descriptors, call,
                              time_left_ns(progress));

    case SYS_alarm:
    case SYS_setitimer:
    case SYS_getitimer:
    case SYS_timer_create:
    case SYS_timer_settime:
    case SYS_timer_gettime:
    case SYS_timer_delete:
        return timers_serve(&changes->timers, call, time_left_ns(progress));
    case SYS_clock_gettime:
    case SYS_getrusage:
    case SYS_times:
        return timers_serve_clock(&changes->timers, call, progress->started_ns);

    case SYS_setuid:
        return keep_ids(call, SYS_getresuid, 1);
    case SYS_setreuid:
        return keep_ids(call, SYS_getresuid, 2);
    case SYS_setresuid:
        return keep_ids(call, SYS_getresuid, 3);
    case SYS_setgid:
        return keep_ids(call, SYS_getresgid, 1);
    case SYS_setregid:
        return keep_ids(call, SYS_getresgid, 2);
    case SYS_setresgid:
        return keep_ids(call, SYS_getresgid, 3);
    case SYS_prctl:
        return serve_prctl(changes, call);

    case SYS_clone:
    case SYS_clone3:
    case SYS_exit:
    case SYS_gettid:
    case SYS_set_robust_list:
        return threads_serve(&changes->threads, call);
    default:
        return serve_file_call(changes, call) ||
               waits_serve(&changes->threads, call, changes->descriptors.private_fd);
    }
}

bool calls_is_quick(const struct call *call)
{
    switch (call->number) {
    case SYS_brk:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_prlimit64:
    case SYS_set_robust_list:
        return true;
    case SYS_close:
        return (unsigned)call->args[0] <= STDERR_FILENO;
    case SYS_fcntl:
        return (int)call->args[1] == F_SETFD;
    case SYS_futex:
        return ((int)call->args[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
    default:
        return false;
    }
}

bool calls_undo(struct changes *changes)
{
    threads_undo(&changes->threads);
    signals_undo(&changes->signals);
    changes->has_changed_files = false;
    timers_undo(&changes->timers);
    return changes->names_with_our_id <= 0 && settings_undo(&changes->settings) &&
           mappings_undo(&changes->mappings) &&
           (changes->spares_descriptors || descriptors_restore(&changes->descriptors));
}

void calls_release(struct changes *changes, const ucontext_t *context)
{
    threads_release(&changes->threads, context);
    mappings_release(&changes->mappings);
    descriptors_release(&changes->descriptors);
    signals_release(&changes->signals);
    streams_unbuffer_stderr();
    settings_release(&changes->settings);
    timers_release(&changes->timers);
}

#endif
