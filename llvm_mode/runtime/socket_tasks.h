/* The server's other threads and processes, which may be at work while this one waits. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_TASKS_H
#define MOBFUZZ_RUNTIME_SOCKET_TASKS_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/select.h>

/* Cheap. False may also mean that it cannot tell. */
bool tasks_are_alone(void);

/* Cheap too. True if nothing else is at work, or was but has been let finish. */
bool tasks_are_at_rest(void);

/* 0 if another thread, or a descendant, is at work. If two calls give the same other number, then
 * all of them have slept in between. */
uint64_t tasks_sleep_stamp(void);

/* Makes a call that may block, for a descriptor that is not emulated, just as libc would have:
 * reset's filter sees it, it sets errno, and the thread can be cancelled in it. */
#define tasks_pass(...) TASKS_PASS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define TASKS_PASS_PADDED(number, a, b, c, d, e, f, ...)                                           \
    tasks_pass6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long tasks_pass6(long number, long a, long b, long c, long d, long e, long f);

/* These return as sys_call does. While they sleep, threads that take turns with this one go on. */
long tasks_poll(struct pollfd *list, nfds_t count, struct timespec limit, const sigset_t *mask);
long tasks_select(int end, fd_set *const sets[3], struct timespec limit, const sigset_t *mask);

/* If the wait status is that of a child which crashed, this process dies in the same way. A server
 * that forks for each client would otherwise hide every bug. */
void tasks_share_crash(int status);

#endif
