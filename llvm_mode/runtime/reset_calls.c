#include "llvm_mode/runtime/reset_calls.h"

#ifdef __x86_64__

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/reset_streams.h"

static bool is_private(const struct descriptors *descriptors, int fd)
{
    return fd >= descriptors->private_fd && fd < descriptors->private_fd + PRIVATE_FD_COUNT;
}

/* For a call that closes or replaces fd, or sets its flags. */
static bool change_descriptor(struct descriptors *descriptors, struct call *call, int fd)
{
    if (fd >= descriptors->private_fd || is_private(descriptors, (int)call->args[0]))
        return false;
    if (fd == STDERR_FILENO)
        streams_unbuffer_stderr();
    struct descriptor *original = descriptors_find(descriptors, fd);
    if (original)
        original->is_changed = true;
    return call_perform(call);
}

static bool serve_fcntl(struct descriptors *descriptors, struct call *call)
{
    int fd = (int)call->args[0];
    switch (call->args[1]) {
    case F_SETFD:
        return change_descriptor(descriptors, call, fd);
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return call->args[2] < descriptors->private_fd && call_perform(call);
    case F_SETFL:
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
        /* These end with the file, if it is the run's own. */
        return !descriptors_find(descriptors, fd) && fd < descriptors->private_fd &&
               !(call->args[1] == F_SETFL && (call->args[2] & O_ASYNC)) && call_perform(call);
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

/* Writing under /proc changes the process, not a file. */
static bool open_for_writing(struct changes *changes, struct call *call, long path, long flags)
{
    const char *prefix = "/proc/";
    for (const char *name = (const char *)path; *prefix && *name == *prefix; name++)
        prefix++;
    return *prefix && change_names(changes, call, flags & O_CREAT ? path : 0, 0);
}

/* The processor clock starts from zero in every run, as it does in a fork. */
static bool serve_clock(struct changes *changes, struct call *call, uint64_t started_ns)
{
    clockid_t clock = (clockid_t)call->args[0];
    if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID)
        return clock >= 0 && call_perform(call);

    uint64_t cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (!changes->earlier_cpu_ns) {
        uint64_t elapsed_ns = sys_clock_ns(CLOCK_MONOTONIC) - started_ns;
        changes->earlier_cpu_ns = cpu_ns - MIN(elapsed_ns, cpu_ns - 1);
    }
    *(struct timespec *)call->args[1] = timespec_from_ns(cpu_ns - changes->earlier_cpu_ns);
    call->result = 0;
    return true;
}

bool calls_serve(struct changes *changes, struct call *call, uint64_t started_ns)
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
        return mappings_serve(&changes->mappings, call);

    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_sigaltstack:
        return signals_serve(&changes->signals, call);

    case SYS_close:
        return change_descriptor(&changes->descriptors, call, (int)args[0]);
    case SYS_dup2:
    case SYS_dup3:
        return change_descriptor(&changes->descriptors, call, (int)args[1]);
    case SYS_fcntl:
        return serve_fcntl(&changes->descriptors, call);
    case SYS_ioctl:
        return (args[1] == FIONREAD || args[1] == TIOCGPGRP) && call_perform(call);

    case SYS_open:
        return open_for_writing(changes, call, args[0], args[1]);
    case SYS_creat:
        return open_for_writing(changes, call, args[0], O_CREAT);
    case SYS_openat:
        return open_for_writing(changes, call, args[1], args[2]);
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
    case SYS_utimensat:
        return change_files(changes, call);

    case SYS_gettid:
        call->result = changes->process_id; /* that of the thread which a release moves to */
        return true;
    case SYS_prlimit64:
        return !args[2] && call_perform(call);
    case SYS_clock_gettime:
        return serve_clock(changes, call, started_ns);
    default:
        return false;
    }
}

bool calls_undo(struct changes *changes)
{
    signals_undo(&changes->signals);
    changes->has_changed_files = false;
    changes->earlier_cpu_ns = 0;
    return changes->names_with_our_id <= 0 && mappings_undo(&changes->mappings) &&
           descriptors_restore(&changes->descriptors);
}

void calls_release(struct changes *changes, ucontext_t *context)
{
    mappings_release(&changes->mappings);
    descriptors_release(&changes->descriptors);
    signals_release(&changes->signals, context);
    streams_unbuffer_stderr();
}

#endif
