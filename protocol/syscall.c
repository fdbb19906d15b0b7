#include "protocol/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocol/nanoseconds.h"

/* A whole number of pages on every platform. */
#define FENCE_BYTES (64L << 10)

/* Above AddressSanitizer's shadow, and below its heap and all that the kernel places. */
#define ASIDE_ADDRESS UINT64_C(0x400000000000)

#ifdef __x86_64__
__asm__(".pushsection .text\n"
        ".globl sys_call6, sys_call_site\n"
        ".hidden sys_call6, sys_call_site\n"
        ".type sys_call6, @function\n"
        "sys_call6:\n"
        "    .cfi_startproc\n"
        "    mov %rdi, %rax\n"
        "    mov %rsi, %rdi\n"
        "    mov %rdx, %rsi\n"
        "    mov %rcx, %rdx\n"
        "    mov %r8, %r10\n"
        "    mov %r9, %r8\n"
        "    mov 8(%rsp), %r9\n"
        "    syscall\n"
        "sys_call_site:\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size sys_call6, . - sys_call6\n"
        ".popsection\n");
#else
long sys_call6(long number, long a, long b, long c, long d, long e, long f)
{
    int saved_errno = errno;
    long result = syscall(number, a, b, c, d, e, f);
    if (result == -1)
        result = -errno;
    errno = saved_errno;
    return result;
}
#endif

static void *map_near(uint64_t hint, size_t size, int sharing)
{
    const int flags = MAP_ANONYMOUS | MAP_NORESERVE;
    long room =
        sys_call(SYS_mmap, hint, size + 2 * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | flags, -1, 0);
    if (room < 0)
        return NULL;
    long address = sys_call(SYS_mmap, room + FENCE_BYTES, size, PROT_READ | PROT_WRITE,
                            sharing | MAP_FIXED | flags, -1, 0);
    return address < 0 ? NULL : (void *)address;
}

void *sys_map(size_t size, int sharing)
{
    return map_near(0, size, sharing);
}

void *sys_map_aside(size_t size, int sharing)
{
    static uint64_t next = ASIDE_ADDRESS;
    uint64_t hint = next;
    next += (size / FENCE_BYTES + 3) * FENCE_BYTES;
    return map_near(hint, size, sharing);
}

void sys_unmap(void *memory, size_t size)
{
    sys_call(SYS_munmap, (uintptr_t)memory - FENCE_BYTES, size + 2 * FENCE_BYTES);
}

uint64_t sys_clock_ns(int clock)
{
    struct timespec now = { 0 };
    sys_call(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

int sys_number_in(const char *digits)
{
    if (!digits || !*digits)
        return -1;
    long value = 0;
    for (; *digits; digits++) {
        value = 10 * value + (*digits - '0');
        if (*digits < '0' || *digits > '9' || value > INT_MAX)
            return -1;
    }
    return (int)value;
}

_Noreturn void sys_exit(int code)
{
    for (;;)
        sys_call(SYS_exit_group, code);
}

int sys_move_descriptor(int fd, int lowest)
{
    long moved = sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    struct rlimit limit = { 0 };
    if (moved < 0 && sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit) == 0) {
        struct rlimit raised = { limit.rlim_max, limit.rlim_max };
        sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, NULL);
        moved = sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest);
        sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    }
    sys_call(SYS_close, fd);
    return (int)moved;
}

void futex_wait(const _Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
    struct timespec timeout = timespec_from_ns(timeout_ns);
    sys_call(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}

void futex_wake(const _Atomic uint32_t *word)
{
    sys_call(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

/* The one place from which a signal goes to another process. */
static bool send_signal(int id, bool to_group, int signal_number)
{
    return id > 1 && sys_call(SYS_kill, to_group ? -id : id, signal_number) == 0;
}

bool signal_process(int pid, int signal_number)
{
    return send_signal(pid, false, signal_number);
}

bool signal_group(int leader, int signal_number)
{
    return send_signal(leader, true, signal_number);
}
