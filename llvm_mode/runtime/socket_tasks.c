#include "llvm_mode/runtime/socket_tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/reset_threads.h"
#include "protocol/nanoseconds.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

/* Without /proc, as after chroot, the others get this long to finish. */
#define BLIND_WAIT_MS 2

#define SIGNAL_MASK_BYTES 8

extern char __libc_single_threaded __attribute__((weak)); /* glibc 2.32 */

static bool has_one_thread(void)
{
    return &__libc_single_threaded && __libc_single_threaded;
}

bool tasks_are_alone(void)
{
    siginfo_t info;
    return has_one_thread() &&
           (input_is_unforked() ||
            sys_call(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT, NULL) == -ECHILD);
}

bool tasks_are_at_rest(void)
{
    return threads_take_turns() ? threads_let_others_finish() : tasks_are_alone();
}

static void read_about(long thread, const char *subject, char *text, size_t capacity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/task/%ld/%s", thread, thread, subject);
    memset(text, 0, capacity);
    long fd = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    sys_call(SYS_read, fd, text, capacity - 1);
    sys_call(SYS_close, fd);
}

static const char *value_of(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? line + strlen(label) : "";
}

/* The stamp grows by how often the thread has gone to sleep. */
__attribute__((noinline)) static bool is_thread_asleep(long thread, uint64_t *stamp)
{
    char status[4096];
    read_about(thread, "status", status, sizeof status);
    *stamp += (uint64_t)thread + strtoull(value_of(status, "\nvoluntary_ctxt_switches:"), NULL, 10);
    char state = *value_of(status, "\nState:\t");
    return state == 'S' || state == 'Z' || state == 'T';
}

/* With its children. The calling thread counts as asleep. */
static bool is_family_asleep(long thread, void *stamp)
{
    if (thread != sys_call(SYS_gettid) && !is_thread_asleep(thread, stamp))
        return false;
    char list[1024];
    read_about(thread, "children", list, sizeof list);
    char *next = list;
    for (long child; (child = strtol(next, &next, 10)) > 0;)
        if (!visit_threads((int)child, is_family_asleep, stamp))
            return false;
    return true;
}

uint64_t tasks_sleep_stamp(void)
{
    uint64_t stamp = 1;
    if (threads_take_turns())
        return 0;
    if (visit_threads((int)sys_call(SYS_getpid), is_family_asleep, &stamp))
        return stamp;
    if (sys_call(SYS_faccessat, AT_FDCWD, "/proc/self", F_OK) == 0)
        return 0;
    struct timespec pause = timespec_from_ns(BLIND_WAIT_MS * NS_PER_MS);
    sys_call(SYS_nanosleep, &pause, NULL);
    return stamp;
}

long tasks_pass6(long number, long a, long b, long c, long d, long e, long f)
{
    int type = PTHREAD_CANCEL_DEFERRED;
    if (has_one_thread())
        return syscall(number, a, b, c, d, e, f);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type); /* NOLINT(cert-pos47-c) */
    long result = syscall(number, a, b, c, d, e, f);
    pthread_setcanceltype(type, NULL);
    return result;
}

/* As sys_call6, but reset's filter sees it. */
static long seen_call6(long number, long a, long b, long c, long d, long e, long f)
{
    int programs_errno = errno;
    long result = syscall(number, a, b, c, d, e, f);
    result = result < 0 ? -errno : result;
    errno = programs_errno;
    return result;
}

static __typeof__(&sys_call6) caller_for(struct timespec limit)
{
    return limit.tv_nsec > 0 && threads_take_turns() ? seen_call6 : sys_call6;
}

long tasks_poll(struct pollfd *list, nfds_t count, struct timespec limit, const sigset_t *mask)
{
    return caller_for(limit)(SYS_ppoll, (long)list, (long)count, (long)&limit, (long)mask,
                             SIGNAL_MASK_BYTES, 0);
}

long tasks_select(int end, fd_set *const sets[3], struct timespec limit, const sigset_t *mask)
{
    const uintptr_t sized_mask[] = { (uintptr_t)mask, SIGNAL_MASK_BYTES };
    return caller_for(limit)(SYS_pselect6, end, (long)sets[0], (long)sets[1], (long)sets[2],
                             (long)&limit, (long)sized_mask);
}

void tasks_share_crash(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (number != SIGSEGV && number != SIGABRT && number != SIGBUS && number != SIGFPE &&
        number != SIGILL && number != SIGTRAP)
        return;

    /* Not by signal(), which a sanitizer may refuse. The child has made its own report. */
    const uint64_t default_action[4] = { 0 };
    const uint64_t mask = UINT64_C(1) << (number - 1);
    sys_call(SYS_rt_sigaction, number, default_action, NULL, sizeof mask);
    sys_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof mask);
    raise(number);
}
