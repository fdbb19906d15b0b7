#include "llvm_mode/runtime/reset_shortcuts.h"

#ifdef __x86_64__

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/entry.h"
#include "llvm_mode/runtime/reset_hooks.h"

/* Beyond these, the answer depends on the kernel's limits or the file system's. */
#define PLAIN_MAX_BYTES   (1u << 30)
#define PLAIN_MAX_ADDRESS (UINT64_C(1) << 47)

static struct stat status_of(int fd, int access)
{
    struct stat status = { 0 };
    long mode = sys_call(SYS_fcntl, fd, F_GETFL) & (O_ACCMODE | O_PATH);
    if (mode == access || mode == O_RDWR)
        sys_call(SYS_fstat, fd, &status);
    return status;
}

void shortcuts_begin(struct shortcuts *shortcuts, const struct session *session,
                     struct changes *changes, const struct input_file *file)
{
    struct stat input = status_of(file->fd, O_WRONLY), in = status_of(STDIN_FILENO, O_RDONLY);
    struct stat out = status_of(STDOUT_FILENO, O_WRONLY);
    struct rlimit limit = { 0 };
    sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    shortcuts->changes = changes;
    shortcuts->file = file;
    shortcuts->held = &session->progress->held_stderr;
    shortcuts->defers = input.st_ino && !__afl_fuzz_ptr && hooks_see_reading();
    shortcuts->stdin_is_input = shortcuts->defers && file->stdin_fd >= 0 &&
                                in.st_ino == input.st_ino && in.st_dev == input.st_dev;
    shortcuts->stdout_is_null = S_ISCHR(out.st_mode) && out.st_rdev == makedev(1, 3);
    shortcuts->stderr_is_log =
        shortcuts->defers && session->stderr_is_log && limit.rlim_cur == RLIM_INFINITY;
}

void shortcuts_begin_run(struct shortcuts *shortcuts, const uint8_t *input, size_t size)
{
    shortcuts->has_settled = !shortcuts->defers;
    shortcuts->input = input;
    shortcuts->input_size = (long)size;
    shortcuts->status.st_ino = 0;
    shortcuts->fd = shortcuts->stdin_is_input ? STDIN_FILENO : -1;
    shortcuts->offset = 0;
}

/* No descriptor has been made since the run began, so the file gets the number that was promised.
 */
void shortcuts_settle(struct shortcuts *shortcuts)
{
    if (shortcuts->fd >= 0 && !shortcuts->stdin_is_input)
        sys_call(SYS_openat, AT_FDCWD, shortcuts->file->path, shortcuts->open_flags);
    if (shortcuts->fd >= 0 && shortcuts->offset > 0)
        sys_call(SYS_lseek, shortcuts->fd, shortcuts->offset, SEEK_SET);
    held_stderr_write(shortcuts->held);
    shortcuts->has_settled = true;
    shortcuts->fd = -1;
}

static bool concerns_files(const struct call *call)
{
    switch (call->number) {
    case SYS_mmap:
        return !(call->args[3] & MAP_ANONYMOUS);
    case SYS_prlimit64:
        return call->args[2] != 0;
    case SYS_brk:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_sigaltstack:
    case SYS_clock_gettime:
    /* Threads share descriptors, and a call that starts a process is a release. */
    case SYS_clone:
    case SYS_clone3:
    case SYS_set_robust_list:
    case SYS_futex:
    case SYS_sched_yield:
    case SYS_rt_sigtimedwait:
    case SYS_tgkill:
    case SYS_exit:
        return false;
    default:
        return true;
    }
}

void shortcuts_yield_to(struct shortcuts *shortcuts, const struct call *call)
{
    if (concerns_files(call))
        shortcuts_settle(shortcuts);
}

/* ---- Output ---- */

static bool is_plain_buffer(const struct call *call)
{
    return (uint64_t)call->args[2] <= PLAIN_MAX_BYTES &&
           (uint64_t)call->args[1] < PLAIN_MAX_ADDRESS - PAGE_BYTES - (uint64_t)call->args[2];
}

static bool serve_write(struct shortcuts *shortcuts, struct call *call)
{
    int fd = (int)call->args[0];
    size_t size = (size_t)call->args[2];
    struct held_stderr *held = shortcuts->held;
    const struct descriptor *original = descriptors_find(&shortcuts->changes->descriptors, fd);
    if (!original || original->is_changed || !is_plain_buffer(call))
        return false;
    call->result = (long)size;
    if (fd == STDOUT_FILENO)
        return shortcuts->stdout_is_null;
    if (fd != STDERR_FILENO || !shortcuts->stderr_is_log ||
        shortcuts->changes->settings.has_limit || held->size + size > sizeof held->text)
        return false;
    copy_bytes((uintptr_t)held->text + held->size, (const void *)call->args[1], size);
    held->size += (uint32_t)size;
    return true;
}

/* ---- The input ---- */

/* Not strcmp, which a sanitizer would check. */
static bool is_text(long address, const char *expected)
{
    const char *text = (const char *)address;
    while (*expected && *text == *expected)
        text++, expected++;
    return *text == *expected;
}

static bool names_input(const struct shortcuts *shortcuts, long path)
{
    return !shortcuts->has_settled && shortcuts->file->stdin_fd < 0 &&
           is_text(path, shortcuts->file->path);
}

static bool serve_open(struct shortcuts *shortcuts, struct call *call)
{
    const struct descriptors *descriptors = &shortcuts->changes->descriptors;
    int flags = (int)call->args[2];
    int fd = descriptors_first_gap(descriptors).first;
    if (shortcuts->fd >= 0 || (flags & ~(O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) != O_RDONLY ||
        (rlim_t)fd >= descriptors->programs_limit.rlim_cur ||
        !names_input(shortcuts, call->args[1]))
        return false;
    call->result = shortcuts->fd = fd;
    shortcuts->open_flags = flags;
    shortcuts->offset = 0;
    return true;
}

static bool serve_status(struct shortcuts *shortcuts, struct call *call, long address)
{
    if (!shortcuts->status.st_ino && sys_call(SYS_fstat, shortcuts->file->fd, &shortcuts->status))
        return false;
    *(struct stat *)address = shortcuts->status;
    call->result = 0;
    return true;
}

static bool serve_read(const struct shortcuts *shortcuts, struct call *call, long offset)
{
    if (!is_plain_buffer(call) || (uint64_t)offset > PLAIN_MAX_BYTES)
        return false;
    call->result = CLAMP(shortcuts->input_size - offset, 0, call->args[2]);
    if (call->result > 0)
        copy_bytes((uintptr_t)call->args[1], shortcuts->input + offset, (size_t)call->result);
    return true;
}

static bool serve_seek(struct shortcuts *shortcuts, struct call *call)
{
    const long origins[] = {
        [SEEK_SET] = 0, [SEEK_CUR] = shortcuts->offset, [SEEK_END] = shortcuts->input_size
    };
    unsigned whence = (unsigned)call->args[2];
    uint64_t offset = whence <= SEEK_END ? (uint64_t)origins[whence] + call->args[1] : UINT64_MAX;
    if (offset > PLAIN_MAX_BYTES)
        return false;
    call->result = shortcuts->offset = (long)offset;
    return true;
}

static bool serve_flags(struct shortcuts *shortcuts, struct call *call)
{
    int *flags = &shortcuts->open_flags;
    int command = (int)call->args[1];
    call->result = command == F_GETFD && *flags & O_CLOEXEC ? FD_CLOEXEC : 0;
    if (command == F_SETFD)
        *flags = call->args[2] & FD_CLOEXEC ? *flags | O_CLOEXEC : *flags & ~O_CLOEXEC;
    return command == F_GETFD || command == F_SETFD;
}

static bool serve_open_input(struct shortcuts *shortcuts, struct call *call)
{
    const long *args = call->args;
    switch (call->number) {
    case SYS_read:
        if (!serve_read(shortcuts, call, shortcuts->offset))
            return false;
        shortcuts->offset += call->result;
        return true;
    case SYS_pread64:
        return serve_read(shortcuts, call, args[3]);
    case SYS_lseek:
        return serve_seek(shortcuts, call);
    case SYS_fstat:
        return serve_status(shortcuts, call, args[1]);
    case SYS_newfstatat:
        return (int)args[3] == AT_EMPTY_PATH && is_text(args[1], "") &&
               serve_status(shortcuts, call, args[2]);
    case SYS_fcntl:
        return !shortcuts->stdin_is_input && serve_flags(shortcuts, call);
    case SYS_close:
        if (shortcuts->stdin_is_input)
            return false;
        shortcuts->fd = -1;
        call->result = 0;
        return true;
    default:
        return false;
    }
}

static bool serve(struct shortcuts *shortcuts, struct call *call)
{
    const long *args = call->args;
    if (call->number == SYS_write)
        return serve_write(shortcuts, call);
    if (call->number == SYS_openat)
        return serve_open(shortcuts, call);
    if (shortcuts->fd >= 0 && (int)args[0] == shortcuts->fd)
        return serve_open_input(shortcuts, call);
    return call->number == SYS_newfstatat && !((int)args[3] & ~AT_SYMLINK_NOFOLLOW) &&
           names_input(shortcuts, args[1]) && serve_status(shortcuts, call, args[2]);
}

bool shortcuts_serve(struct shortcuts *shortcuts, struct call *call)
{
    if (serve(shortcuts, call))
        return true;
    shortcuts_yield_to(shortcuts, call);
    return false;
}

#endif
