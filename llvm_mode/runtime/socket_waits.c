#include "llvm_mode/runtime/socket_waits.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/carry_over.h"
#include "llvm_mode/runtime/patch.h"
#include "llvm_mode/runtime/socket_client.h"
#include "llvm_mode/runtime/socket_epoll.h"
#include "llvm_mode/runtime/socket_tasks.h"
#include "protocol/nanoseconds.h"
#include "protocol/syscall.h"

#pragma weak pthread_testcancel

/* A server that looks this many times in a row without blocking, and finds nothing, is idle too.
 * It may be working in between, but hardly if it sleeps there: that counts for more. */
#define IDLE_LOOKS      1024
#define LOOKS_PER_SLEEP 128

/* Between two steps of the client. More would let a thread that only ticks spin for ever. */
#define SKIPPED_SLEEPS 64

/* One waiting thread, the watcher, looks this often whether the others have gone to sleep. Those
 * that wait too look less often whether its place is free. */
#define WATCHER_NAP_NS (NS_PER_MS / 10)
#define OTHERS_NAP_NS  (5 * NS_PER_MS)

static atomic_uint empty_looks;
static atomic_uint skipped_sleeps;
static atomic_bool has_watcher;

static long attempt(const struct wait *wait, uint64_t limit_ns)
{
    long result = wait->attempt(wait->watched.context, timespec_from_ns(limit_ns));
    if (result != -EAGAIN)
        empty_looks = 0;
    return result;
}

/* Lets the client take steps for as long as the whole server is idle. The attempt stands between
 * the two stamps, since another thread may have left us work just before it went to sleep. */
static long drive_client(const struct wait *wait)
{
    for (;;) {
        bool is_at_rest = tasks_are_at_rest();
        uint64_t stamp = is_at_rest ? 0 : tasks_sleep_stamp();
        long result = attempt(wait, 0);
        if (result != -EAGAIN || !(is_at_rest || (stamp && stamp == tasks_sleep_stamp())))
            return result;
        client_step(wait->watched);
        empty_looks = skipped_sleeps = 0;
        result = attempt(wait, 0);
        if (result != -EAGAIN || wait->timeout_ns == 0)
            return result;
    }
}

static long wait_a_while(const struct wait *wait, uint64_t left_ns)
{
    if (!client_is_due(wait->watched) || atomic_exchange(&has_watcher, true))
        return attempt(wait, MIN(left_ns, OTHERS_NAP_NS));
    long result = drive_client(wait);
    if (result == -EAGAIN)
        result = attempt(wait, MIN(left_ns, WATCHER_NAP_NS));
    has_watcher = false;
    return result;
}

long wait_for(struct wait wait)
{
    if (wait.timeout_ns == 0 && ++empty_looks < IDLE_LOOKS)
        return attempt(&wait, 0);
    uint64_t began_ns = 0;
    for (uint64_t waited_ns = 0;;) {
        if (pthread_testcancel)
            pthread_testcancel();
        long result = wait_a_while(&wait, wait.timeout_ns - waited_ns);
        if (result != -EAGAIN)
            return result;
        uint64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC) - carry_over_absence_ns();
        began_ns = began_ns ? began_ns : now_ns;
        waited_ns = now_ns - began_ns;
        if (waited_ns >= wait.timeout_ns)
            return result;
    }
}

static uint64_t ns_of_timespec(const struct timespec *time)
{
    if (!time || (uint64_t)time->tv_sec > INT_MAX)
        return WAIT_FOREVER;
    return (uint64_t)time->tv_sec * NS_PER_SECOND + (uint64_t)time->tv_nsec;
}

static uint64_t ns_of_ms(int timeout_ms)
{
    return timeout_ms < 0 ? WAIT_FOREVER : (uint64_t)timeout_ms * NS_PER_MS;
}

static long nothing_if_zero(long result)
{
    return result ? result : -EAGAIN;
}

static bool skips_sleep(void)
{
    if (empty_looks > 0)
        empty_looks += LOOKS_PER_SLEEP;
    return client_has_begun() && skipped_sleeps++ < SKIPPED_SLEEPS;
}

/* For the calls that count ready descriptors. With none to watch, they are sleeps. */
static int count_ready(struct wait wait, bool is_empty)
{
    if (is_empty && wait.timeout_ns != WAIT_FOREVER && skips_sleep())
        return 0;
    long result = wait_for(wait);
    return result == -EAGAIN ? 0 : (int)as_libc(result);
}

/* ---- poll ---- */

struct poll_call {
    struct pollfd *list;
    nfds_t count;
    const sigset_t *mask;
};

static long attempt_poll(const void *context, struct timespec limit)
{
    const struct poll_call *call = context;
    return nothing_if_zero(tasks_poll(call->list, call->count, limit, call->mask));
}

static bool poll_has(const void *context, int fd)
{
    const struct poll_call *call = context;
    for (const struct pollfd *item = call->list; item < call->list + call->count; item++)
        if ((item->events & (POLLIN | POLLRDNORM)) &&
            (item->fd == fd || epoll_sets_watch(item->fd, fd)))
            return true;
    return false;
}

static int wait_in_poll(struct poll_call call, uint64_t timeout_ns)
{
    return count_ready((struct wait){ attempt_poll, { poll_has, &call }, timeout_ns },
                       call.count == 0);
}

static int on_poll(struct pollfd *list, nfds_t count, int timeout_ms)
{
    return wait_in_poll((struct poll_call){ list, count, NULL }, ns_of_ms(timeout_ms));
}

static int on_ppoll(struct pollfd *list, nfds_t count, const struct timespec *timeout,
                    const sigset_t *mask)
{
    return wait_in_poll((struct poll_call){ list, count, mask }, ns_of_timespec(timeout));
}

/* ---- select ---- */

enum { SELECT_SETS = 3 };

struct select_call {
    int end;
    fd_set *sets[SELECT_SETS];
    fd_set asked[SELECT_SETS]; /* since an attempt overwrites the program's */
    const sigset_t *mask;
};

/* A program may have made its sets no longer than they need be. */
static size_t set_bytes(int end)
{
    return end > 0 ? (size_t)(end + NFDBITS - 1) / NFDBITS * sizeof(fd_mask) : 0;
}

static long attempt_select(const void *context, struct timespec limit)
{
    const struct select_call *call = context;
    for (int i = 0; i < SELECT_SETS; i++)
        if (call->sets[i])
            memcpy(call->sets[i], &call->asked[i], set_bytes(call->end));
    return nothing_if_zero(tasks_select(call->end, call->sets, limit, call->mask));
}

static bool select_has(const void *context, int fd)
{
    const struct select_call *call = context;
    return fd < call->end && FD_ISSET(fd, &call->asked[0]);
}

static int on_pselect(int end, fd_set *reads, fd_set *writes, fd_set *errors,
                      const struct timespec *timeout, const sigset_t *mask)
{
    struct select_call call = { MIN(end, FD_SETSIZE), { reads, writes, errors }, .mask = mask };
    for (int i = 0; i < SELECT_SETS; i++)
        if (call.sets[i])
            memcpy(&call.asked[i], call.sets[i], set_bytes(call.end));
    struct wait wait = { attempt_select, { select_has, &call }, ns_of_timespec(timeout) };
    return count_ready(wait, end == 0 || (!reads && !writes && !errors));
}

static int on_select(int end, fd_set *reads, fd_set *writes, fd_set *errors,
                     struct timeval *timeout)
{
    if (!timeout)
        return on_pselect(end, reads, writes, errors, NULL, NULL);
    struct timespec limit = { timeout->tv_sec, timeout->tv_usec * 1000 };
    int ready = on_pselect(end, reads, writes, errors, &limit, NULL);
    if (ready == 0)
        *timeout = (struct timeval){ 0 };
    return ready;
}

/* ---- epoll ---- */

struct epoll_call {
    int set;
    struct epoll_event *events;
    int capacity;
    const sigset_t *mask;
};

/* epoll itself counts in milliseconds, which is longer than a nap. */
static long attempt_epoll(const void *context, struct timespec limit)
{
    const struct epoll_call *call = context;
    struct poll_call nap = { &(struct pollfd){ .fd = call->set, .events = POLLIN }, 1, call->mask };
    if ((limit.tv_nsec > 0 || call->mask) && attempt_poll(&nap, limit) == -EINTR)
        return -EINTR;
    return nothing_if_zero(sys_call(SYS_epoll_pwait, call->set, call->events, call->capacity, 0));
}

static bool epoll_has(const void *context, int fd)
{
    return epoll_sets_watch(((const struct epoll_call *)context)->set, fd);
}

static int wait_in_epoll(struct epoll_call call, uint64_t timeout_ns)
{
    return count_ready((struct wait){ attempt_epoll, { epoll_has, &call }, timeout_ns }, false);
}

static int on_epoll_pwait(int set, struct epoll_event *events, int capacity, int timeout_ms,
                          const sigset_t *mask)
{
    return wait_in_epoll((struct epoll_call){ set, events, capacity, mask }, ns_of_ms(timeout_ms));
}

static int on_epoll_pwait2(int set, struct epoll_event *events, int capacity,
                           const struct timespec *timeout, const sigset_t *mask)
{
    return wait_in_epoll((struct epoll_call){ set, events, capacity, mask },
                         ns_of_timespec(timeout));
}

static int on_epoll_wait(int set, struct epoll_event *events, int capacity, int timeout_ms)
{
    return on_epoll_pwait(set, events, capacity, timeout_ms, NULL);
}

/* ---- Children and sleeps, which libc's other calls for them lead to ---- */

struct child_call {
    pid_t child;
    int *status;
    int options;
    struct rusage *usage;
};

static long attempt_child(const void *context, struct timespec limit)
{
    const struct child_call *call = context;
    if (limit.tv_nsec > 0)
        sys_call(SYS_nanosleep, &limit, NULL);
    return nothing_if_zero(
        sys_call(SYS_wait4, call->child, call->status, call->options | WNOHANG, call->usage));
}

static bool has_nothing(const void *context, int fd)
{
    (void)context, (void)fd;
    return false;
}

/* The child may be the one that serves the client. */
static pid_t on_wait4(pid_t child, int *programs_status, int options, struct rusage *usage)
{
    int status = 0;
    struct child_call call = { child, &status, options, usage };
    long ended =
        (options & WNOHANG) || !client_has_begun()
            ? sys_call(SYS_wait4, child, &status, options, usage)
            : wait_for((struct wait){ attempt_child, { has_nothing, &call }, WAIT_FOREVER });
    if (ended > 0 && client_has_begun())
        tasks_share_crash(status);
    if (ended > 0 && programs_status)
        *programs_status = status;
    return (pid_t)as_libc(ended);
}

static int on_waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    int failure = (int)tasks_pass(SYS_waitid, kind, id, info, options, NULL);
    if (!failure && info && client_has_begun() &&
        (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED))
        tasks_share_crash(W_EXITCODE(0, info->si_status));
    return failure;
}

static int on_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                              struct timespec *left)
{
    return skips_sleep() || tasks_pass(SYS_clock_nanosleep, clock, flags, time, left) == 0 ? 0
                                                                                           : errno;
}

void waits_install(void)
{
    static const struct replacement list[] = {
        { "poll", on_poll },
        { "ppoll", on_ppoll },
        { "select", on_select },
        { "pselect", on_pselect },
        { "epoll_wait", on_epoll_wait },
        { "epoll_pwait", on_epoll_pwait },
        { "epoll_pwait2", on_epoll_pwait2 },
        { "wait4", on_wait4 },
        { "waitid", on_waitid },
        { "clock_nanosleep", on_clock_nanosleep },
    };
    patch_libc(list, COUNT_OF(list));
}
