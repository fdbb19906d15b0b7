#include "llvm_mode/runtime/reset_filter.h"

#ifdef __x86_64__

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/memory.h"
#include "protocol/syscall.h"

/* What isatty asks from glibc 2.42 on. Its structure's header clashes with libc's. */
#define TCGETS2_REQUEST _IOR('T', 0x2a, char[44])

/* The kernel remembers these, and lets them through without running the filter. */
static const uint16_t always_allowed[] = {
    /* Reading */
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_lseek, SYS_getdents64, SYS_fadvise64,
    /* Asking about files */
    SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access,
    SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getcwd, SYS_getxattr,
    SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    /* Asking about the process and the machine */
    SYS_getpid, SYS_getppid, SYS_getpgrp, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getgroups, SYS_getresuid, SYS_getresgid, SYS_getsid, SYS_getpgid, SYS_capget,
    SYS_getpriority, SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_getcpu, SYS_sched_getaffinity,
    SYS_gettimeofday, SYS_time, SYS_clock_getres, SYS_rt_sigpending, SYS_get_mempolicy,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min,
    SYS_sched_get_priority_max,
    /* Waiting */
    SYS_futex, SYS_poll, SYS_select, SYS_pselect6, SYS_nanosleep, SYS_clock_nanosleep, SYS_pause,
    SYS_sched_yield, SYS_restart_syscall, SYS_fsync, SYS_fdatasync, SYS_ppoll, SYS_epoll_wait,
    SYS_epoll_pwait,
    /* Waiting for children, of which a worker has none */
    SYS_wait4, SYS_waitid,
    /* Making descriptors. A look-up of a user's name tries a socket. */
    SYS_dup, SYS_pipe, SYS_pipe2, SYS_socket, SYS_socketpair, SYS_connect, SYS_eventfd2,
    SYS_memfd_create, SYS_eventfd, SYS_epoll_create, SYS_epoll_create1, SYS_timerfd_create,
    SYS_signalfd4, SYS_inotify_init, SYS_inotify_init1, SYS_accept, SYS_accept4,
    /* Changing an open file. That ends with it, or else outlasts a run under fork too. */
    SYS_flock, SYS_epoll_ctl, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_inotify_add_watch,
    SYS_inotify_rm_watch, SYS_listen, SYS_shutdown, SYS_setsockopt, SYS_getsockopt, SYS_getsockname,
    SYS_getpeername, SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_recvfrom, SYS_recvmsg,
    /* Leaving the trap handler */
    SYS_rt_sigreturn
};

/* Those of the allowed calls in which one thread may wait for another. */
static const uint16_t may_block[] = {
    SYS_futex, SYS_sched_yield, SYS_nanosleep, SYS_clock_nanosleep, SYS_pause, SYS_flock,
    /* Opening a named pipe */
    SYS_open, SYS_openat,
    /* Asking about descriptors */
    SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_wait, SYS_epoll_pwait,
    /* Taking from them */
    SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg, SYS_accept, SYS_accept4,
    /* Giving to them */
    SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_sendfile
};

/* The commoner of the allowed calls that take neither a path nor a descriptor, and make none. */
static const uint16_t apart_from_files[] = {
    SYS_rt_sigreturn, SYS_futex, SYS_sched_yield, SYS_nanosleep, SYS_clock_nanosleep, SYS_pause,
    /* Asking */
    SYS_getpid, SYS_getppid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getcwd,
    SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_getcpu, SYS_sched_getaffinity, SYS_gettimeofday,
    SYS_time, SYS_clock_gettime
};

/* Allows a call if low <= (argument & mask) <= high, in the argument's low 32 bits. */
struct rule {
    uint32_t number;
    uint32_t argument;
    uint32_t mask;
    uint32_t low;
    uint32_t high;
};

struct program {
    unsigned short length;
    struct sock_filter steps[384];
};

static void add(struct program *program, uint16_t code, uint32_t value)
{
    program->steps[program->length++] = (struct sock_filter)BPF_STMT(code, value);
}

static void load(struct program *program, size_t offset)
{
    add(program, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

/* Compares what was loaded with the value, and skips that many steps. */
static void branch(struct program *program, uint16_t test, uint32_t value, size_t if_true,
                   size_t if_false)
{
    program->steps[program->length++] = (struct sock_filter)BPF_JUMP(
        BPF_JMP | test | BPF_K, value, (uint8_t)if_true, (uint8_t)if_false);
}

static void decide(struct program *program, uint32_t verdict)
{
    add(program, BPF_RET | BPF_K, verdict);
}

static void allow_calls(struct program *program, const uint16_t *numbers, size_t count)
{
    load(program, offsetof(struct seccomp_data, nr));
    for (size_t left = count; left-- > 0;)
        branch(program, BPF_JEQ, numbers[left], left, left == 0);
    decide(program, SECCOMP_RET_ALLOW);
}

/* Addresses that differ in their upper halves match nothing. */
static void allow_calls_from(struct program *program, uint64_t first, uint64_t last)
{
    load(program, offsetof(struct seccomp_data, instruction_pointer));
    branch(program, BPF_JGE, (uint32_t)first, 0, 4);
    branch(program, BPF_JGT, (uint32_t)last, 3, 0);
    load(program, offsetof(struct seccomp_data, instruction_pointer) + 4);
    branch(program, BPF_JEQ, (uint32_t)(first >> 32), 0, 1);
    decide(program, SECCOMP_RET_ALLOW);
}

static void allow_own_calls(struct program *program)
{
    allow_calls_from(program, (uintptr_t)sys_call_site, (uintptr_t)sys_call_site);
}

static void allow_by_rule(struct program *program, struct rule rule)
{
    load(program, offsetof(struct seccomp_data, nr));
    branch(program, BPF_JEQ, rule.number, 0, 5);
    load(program, offsetof(struct seccomp_data, args) + sizeof(uint64_t) * rule.argument);
    add(program, BPF_ALU | BPF_AND | BPF_K, rule.mask);
    branch(program, BPF_JGE, rule.low, 0, 2);
    branch(program, BPF_JGT, rule.high, 1, 0);
    decide(program, SECCOMP_RET_ALLOW);
}

/* The filter guards nobody, so the slow speculation defences that come with one can stay off. */
static bool install(struct program *program)
{
    struct sock_fprog filter = { program->length, program->steps };
    return sys_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
           sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                    &filter) == 0;
}

bool filter_install(const struct descriptors *descriptors)
{
    const uint32_t last_fd = (uint32_t)descriptors->private_fd - 1;
    const struct gap own_fds = descriptors_first_gap(descriptors);
    const uint32_t writing = O_ACCMODE | O_CREAT | O_TRUNC;
    const struct rule rules[] = {
        { SYS_write, 0, ~0u, 0, last_fd },
        { SYS_openat, 2, writing, 0, 0 },
        { SYS_close, 0, ~0u, (uint32_t)own_fds.first, (uint32_t)own_fds.end - 1 },
        { SYS_close, 0, ~0u, last_fd + PRIVATE_FD_COUNT + 1, descriptors->has_high_ones ? 0 : ~0u },
        { SYS_ioctl, 1, ~0u, TCGETS, TCGETS },
        { SYS_ioctl, 1, ~0u, TCGETS2_REQUEST, TCGETS2_REQUEST },
        { SYS_ioctl, 1, ~0u, TIOCGWINSZ, TIOCGWINSZ },
        { SYS_fcntl, 1, ~0u, F_GETFD, F_GETFD },
        { SYS_fcntl, 1, ~0u, F_GETFL, F_GETFL },
        { SYS_writev, 0, ~0u, 0, last_fd },
        { SYS_pwrite64, 0, ~0u, 0, last_fd },
        { SYS_ftruncate, 0, ~0u, 0, last_fd },
        { SYS_pwritev, 0, ~0u, 0, last_fd },
        { SYS_fallocate, 0, ~0u, 0, last_fd },
        { SYS_sendfile, 0, ~0u, 0, last_fd },
        { SYS_copy_file_range, 2, ~0u, 0, last_fd },
        { SYS_open, 1, writing, 0, 0 },
        { SYS_clock_gettime, 0, ~0u, CLOCK_REALTIME, CLOCK_MONOTONIC },
    };

    struct program program;
    program.length = 0;
    load(&program, offsetof(struct seccomp_data, arch));
    branch(&program, BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
    decide(&program, SECCOMP_RET_TRAP);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        allow_by_rule(&program, rules[i]);
    allow_calls(&program, always_allowed, COUNT_OF(always_allowed));
    allow_own_calls(&program);
    decide(&program, SECCOMP_RET_TRAP);
    return install(&program);
}

bool filter_trap_unseen(struct range stubs)
{
    struct program program;
    program.length = 0;
    allow_calls_from(&program, stubs.start, stubs.end);
    allow_own_calls(&program);
    allow_calls(&program, apart_from_files, COUNT_OF(apart_from_files));
    decide(&program, SECCOMP_RET_TRAP | TRAPPED_AS_UNSEEN);
    return install(&program);
}

/* The kernel remembers a verdict only if it depends on nothing but the call's number. */
bool filter_trap_waits(void)
{
    struct program program;
    program.length = 0;
    load(&program, offsetof(struct seccomp_data, nr));
    for (size_t left = COUNT_OF(may_block); left-- > 0;)
        branch(&program, BPF_JEQ, may_block[left], left + 1, 0);
    decide(&program, SECCOMP_RET_ALLOW);
    allow_own_calls(&program);
    decide(&program, SECCOMP_RET_TRAP);
    return install(&program);
}

#endif
