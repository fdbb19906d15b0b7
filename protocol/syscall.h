/* System calls that bypass libc. The runtime lives inside someone else's program, where a libc
 * wrapper may be replaced by the program, checked by a sanitizer or trapped by reset's filter, and
 * where errno is not ours to change. */
#ifndef MOBFUZZ_PROTOCOL_SYSCALL_H
#define MOBFUZZ_PROTOCOL_SYSCALL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/newer_linux.h"

/* sys_call(SYS_name, up to six arguments) returns the result, or minus the error number. */
#define sys_call(...) SYS_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_CALL_PADDED(number, a, b, c, d, e, f, ...)                                             \
    sys_call6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long sys_call6(long number, long a, long b, long c, long d, long e, long f);

/* On x86-64, the address after the one instruction that makes all of these calls. */
extern const char sys_call_site[];

/* Zeroed, writable memory that is backed only as it is used; NULL on failure.
 * sharing is MAP_PRIVATE or MAP_SHARED. It is fenced on both sides, since its neighbour may be a
 * block that the program overflows. */
void *sys_map(size_t size, int sharing);
void sys_unmap(void *memory, size_t size);

/* The same, far from other mappings, so that it moves none of the program's later ones. */
void *sys_map_aside(size_t size, int sharing);

uint64_t sys_clock_ns(int clock);

/* The non-negative number that is the whole text, or -1. Takes NULL. */
int sys_number_in(const char *digits);

_Noreturn void sys_exit(int code);

/* Moves a descriptor to the first free number from lowest on, even above the soft limit, and marks
 * it close-on-exec. Returns the new number, or minus the error number. */
int sys_move_descriptor(int fd, int lowest);

/* Sleeps while *word is value, until a wake, a signal or the timeout. The word may be shared. */
void futex_wait(const _Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns);
void futex_wake(const _Atomic uint32_t *word);

/* The only two senders of signals. They refuse ids of 1 or less, which would reach processes that
 * we did not start. */
bool signal_process(int pid, int signal_number);
bool signal_group(int leader, int signal_number);

#endif
