#include "llvm_mode/runtime/reset_waits.h"

#ifdef __x86_64__

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/reset_pages.h"
#include "llvm_mode/runtime/reset_timers.h"
#include "protocol/nanoseconds.h"

/* Only the kernel sees a wake from another process, a socket's timeout, or that a transfer is due
 * to fail. So a wait that might end in one of those ways is left to it after this long. */
#define PATIENCE_NS (20 * NS_PER_MS)

/* A timespec or, with fraction_ns at 1000, a timeval. None at all is FOREVER. */
static bool read_timeout(long address, uint64_t fraction_ns, uint64_t *ns)
{
    const long *fields = (const long *)address;
    *ns = FOREVER;
    return !fields || duration_to_ns(fields[0], fields[1], fraction_ns, ns);
}

static uint64_t time_until_ns(uint64_t moment_ns, int clock)
{
    return moment_ns == FOREVER ? FOREVER : moment_ns - MIN(moment_ns, sys_clock_ns(clock));
}

/* The result is for when the time is up. */
static bool wait_or(struct threads *threads, struct call *call, struct wait wait, long result)
{
    threads_wait(threads, call, wait);
    call->result = result;
    return true;
}

/* The C++ library does not mark its futexes as private, but another process could wake only few of
 * them. Nor does libc mark the word that pthread_join waits on, which none could. */
static bool serve_futex(struct threads *threads, struct call *call)
{
    const long *args = call->args;
    int command = (int)args[1] & FUTEX_CMD_MASK;
    bool has_bitset = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
    struct wait wait = { .futex = (uintptr_t)args[0],
                         .bitset = has_bitset ? (uint32_t)args[5] : FUTEX_BITSET_MATCH_ANY };
    if (!wait.bitset || wait.futex % sizeof(uint32_t))
        return false;
    bool is_shared = !(args[1] & FUTEX_PRIVATE_FLAG) && !threads_is_id_word(threads, wait.futex);
    if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
        call->result = 0;
        if (is_shared)
            call_perform(call);
        if (call->result >= 0)
            call->result +=
                threads_wake(threads, wait.futex, wait.bitset, MAX(1, (int)args[2]) - call->result);
        return true;
    }

    if ((command != FUTEX_WAIT && !has_bitset) || !read_timeout(args[3], 1, &wait.timeout_ns))
        return false;
    if (has_bitset)
        wait.timeout_ns = time_until_ns(
            wait.timeout_ns, args[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC);
    call->result = -EAGAIN;
    if (*(const volatile uint32_t *)wait.futex != (uint32_t)args[2])
        return true;
    if (!is_shared || wait.timeout_ns == 0)
        return wait_or(threads, call, wait, -ETIMEDOUT);
    wait.timeout_ns = MIN(wait.timeout_ns, PATIENCE_NS);
    return threads_wait(threads, call, wait);
}

static bool serve_sleep(struct threads *threads, struct call *call, int clock, int flags, long time)
{
    struct wait wait = { 0 };
    if ((clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) || !time ||
        !read_timeout(time, 1, &wait.timeout_ns))
        return false;
    if (flags & TIMER_ABSTIME)
        wait.timeout_ns = time_until_ns(wait.timeout_ns, clock);
    return wait_or(threads, call, wait, 0);
}

/* Makes the call with another timeout, and has it wait if nothing was ready. */
static bool poll_once(struct threads *threads, struct call *call, unsigned argument, long no_time,
                      uint64_t timeout_ns)
{
    call->args[argument] = no_time;
    call_perform(call);
    if (call->result == 0)
        threads_wait(threads, call, (struct wait){ .timeout_ns = timeout_ns, .is_polling = true });
    return true;
}

static bool poll_for_ms(struct threads *threads, struct call *call, unsigned argument)
{
    int ms = (int)call->args[argument];
    return poll_once(threads, call, argument, 0, ms < 0 ? FOREVER : (uint64_t)ms * NS_PER_MS);
}

/* The kernel leaves what remains of the timeout in its place. */
static bool poll_for_time(struct threads *threads, struct call *call, unsigned argument,
                          uint64_t fraction_ns)
{
    struct timespec *timeout = (struct timespec *)call->args[argument];
    uint64_t timeout_ns;
    if (!read_timeout((long)timeout, fraction_ns, &timeout_ns))
        return false;
    poll_once(threads, call, argument, (long)&(struct timespec){ 0 }, timeout_ns);
    if (timeout && call->result == 0 && !call->must_wait)
        *timeout = (struct timespec){ 0 };
    return true;
}

/* A select that finds nothing empties its sets. */
static bool serve_select(struct threads *threads, struct call *call, uint64_t fraction_ns)
{
    fd_set sets[3];
    const long *places = call->args + 1;
    if ((unsigned)call->args[0] > FD_SETSIZE)
        return false;
    size_t size = ((unsigned)call->args[0] + NFDBITS - 1) / NFDBITS * sizeof(long);
    for (unsigned i = 0; i < 3; i++)
        copy_bytes((uintptr_t)&sets[i], (const void *)places[i], places[i] ? size : 0);
    if (!poll_for_time(threads, call, 4, fraction_ns))
        return false;
    for (unsigned i = 0; i < 3 && call->must_wait; i++)
        copy_bytes((uintptr_t)places[i], &sets[i], places[i] ? size : 0);
    return true;
}

static bool transfer(struct threads *threads, struct call *call, short event, long flags)
{
    struct pollfd descriptor = { .fd = (int)call->args[0], .events = event };
    if (flags & MSG_WAITALL)
        return false;
    if (descriptor.fd < 0 || flags & MSG_DONTWAIT || sys_call(SYS_poll, &descriptor, 1, 0) != 0 ||
        sys_call(SYS_fcntl, descriptor.fd, F_GETFL) & O_NONBLOCK)
        return call_perform(call);
    return threads_wait(threads, call,
                        (struct wait){ .timeout_ns = PATIENCE_NS, .is_polling = true });
}

static size_t size_of_parts(const struct iovec *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count && size <= PIPE_BUF; i++)
        size += MIN(parts[i].iov_len, PIPE_BUF + 1);
    return size;
}

/* Exact up to PIPE_BUF. */
static size_t size_given(const struct call *call)
{
    const struct msghdr *message = (const struct msghdr *)call->args[1];
    switch (call->number) {
    case SYS_write:
    case SYS_sendto:
        return (size_t)call->args[2];
    case SYS_writev:
        return size_of_parts((const struct iovec *)call->args[1], (size_t)call->args[2]);
    case SYS_sendmsg:
        return size_of_parts(message->msg_iov, message->msg_iovlen);
    default:
        return SIZE_MAX;
    }
}

/* A pipe or a socket that is ready may still have no room for more than PIPE_BUF. */
static bool give(struct threads *threads, struct call *call, size_t size, long flags)
{
    if (size <= PIPE_BUF)
        return transfer(threads, call, POLLOUT, flags);
    struct stat status = { 0 };
    sys_call(SYS_fstat, call->args[0], &status);
    return (!(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) ||
            sys_call(SYS_fcntl, call->args[0], F_GETFL) & O_NONBLOCK) &&
           call_perform(call);
}

static bool await_signal(struct threads *threads, struct call *call)
{
    struct wait wait = { .signals = *(const uint64_t *)call->args[0],
                         .signal_info = (siginfo_t *)call->args[1] };
    return call->args[3] == sizeof wait.signals &&
           read_timeout(call->args[2], 1, &wait.timeout_ns) &&
           wait_or(threads, call, wait, -EAGAIN);
}

static bool serve_flock(struct call *call)
{
    call->result = sys_call(SYS_flock, call->args[0], call->args[1] | LOCK_NB);
    return call->result != -EWOULDBLOCK || call->args[1] & LOCK_NB;
}

/* A signal would release the run, so the calls' masks can be left out. */
static bool serve_poll(struct threads *threads, struct call *call)
{
    switch (call->number) {
    case SYS_poll:
        return poll_for_ms(threads, call, 2);
    case SYS_ppoll:
        call->args[3] = 0;
        return poll_for_time(threads, call, 2, 1);
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
        call->args[4] = 0;
        return poll_for_ms(threads, call, 3);
    case SYS_select:
        return serve_select(threads, call, NS_PER_US);
    case SYS_pselect6:
        call->args[5] = 0;
        return serve_select(threads, call, 1);
    default:
        return false;
    }
}

static bool serve_transfer(struct threads *threads, struct call *call, int private_fd)
{
    const long *args = call->args;
    bool is_alone = threads->live_count == 1;
    long flags = call->number == SYS_recvfrom || call->number == SYS_sendto   ? args[3]
                 : call->number == SYS_recvmsg || call->number == SYS_sendmsg ? args[2]
                                                                              : 0;
    switch (call->number) {
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_accept:
    case SYS_accept4:
        return is_alone ? call_perform(call) : transfer(threads, call, POLLIN, flags);
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_sendfile:
        return (int)args[0] < private_fd &&
               (is_alone ? call_perform(call) : give(threads, call, size_given(call), flags));
    default:
        return false;
    }
}

bool waits_in_open(const struct threads *threads, int folder, const char *path, long flags)
{
    struct stat status;
    return threads->live_count > 1 && !(flags & (O_NONBLOCK | O_RDWR)) &&
           sys_call(SYS_newfstatat, folder, path, &status, 0) == 0 && S_ISFIFO(status.st_mode);
}

bool waits_serve(struct threads *threads, struct call *call, int private_fd)
{
    const long *args = call->args;
    const struct wait endless = { .timeout_ns = FOREVER };
    bool is_alone = threads->live_count == 1;
    switch (call->number) {
    case SYS_futex:
        return is_alone ? call_perform(call) : serve_futex(threads, call);
    case SYS_sched_yield:
        call->result = 0;
        return true;
    case SYS_nanosleep:
        return serve_sleep(threads, call, CLOCK_MONOTONIC, 0, args[0]);
    case SYS_clock_nanosleep:
        return serve_sleep(threads, call, (int)args[0], (int)args[1], args[2]);
    case SYS_flock:
        return serve_flock(call);
    case SYS_pause:
    case SYS_rt_sigsuspend:
        return !is_alone && threads_wait(threads, call, endless);
    case SYS_rt_sigtimedwait:
        return !is_alone && await_signal(threads, call);
    case SYS_tgkill:
        return threads_signal(threads, call);
    default:
        return serve_poll(threads, call) || serve_transfer(threads, call, private_fd);
    }
}

#endif
