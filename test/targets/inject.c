/* Preloaded into the fuzzer, and not into its target. Fails call number $INJECT_AT of $INJECT_KIND
 * (write, rename, create or allocate), and with $INJECT_LASTING all after it too. Leaves a file
 * named injected when it has. The kind clock makes the wall clock jump instead. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define JUMP_SECONDS 100000

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static const char *kind = "";
static long countdown;
static bool is_lasting;
static pid_t victim;

__attribute__((constructor)) static void read_orders(void)
{
    const char *at = getenv("INJECT_AT");
    countdown = at ? strtol(at, NULL, 10) : 0;
    is_lasting = getenv("INJECT_LASTING");
    victim = getpid();
    unsetenv("LD_PRELOAD");
    kind = getenv("INJECT_KIND");
}

static bool fails(const char *of_kind, int error)
{
    if (strcmp(kind, of_kind) != 0 || getpid() != victim)
        return false;
    if (--countdown > 0 || (countdown < 0 && !is_lasting))
        return false;
    syscall(SYS_close, syscall(SYS_openat, AT_FDCWD, "injected", O_WRONLY | O_CREAT, 0600));
    errno = error;
    return true;
}

/* What gets written first is a mark that the test can look for. */
ssize_t write(int fd, const void *bytes, size_t size)
{
    struct stat status;
    if (fd <= STDERR_FILENO || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        !fails("write", ENOSPC))
        return syscall(SYS_write, fd, bytes, size);
    syscall(SYS_write, fd, "HALF-WRITTEN", strlen("HALF-WRITTEN"));
    errno = ENOSPC;
    return -1;
}

int rename(const char *from, const char *to)
{
    return fails("rename", ENOSPC) ? -1
                                   : (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int open(const char *path, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    unsigned mode = flags & O_CREAT ? va_arg(args, unsigned) : 0;
    va_end(args);
    return (flags & O_CREAT) && fails("create", EROFS)
               ? -1
               : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int mkdir(const char *path, mode_t mode)
{
    return fails("create", EROFS) ? -1 : (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

int linkat(int from_fd, const char *from, int to_fd, const char *to, int flags)
{
    return fails("create", EROFS) ? -1 : (int)syscall(SYS_linkat, from_fd, from, to_fd, to, flags);
}

void *malloc(size_t size)
{
    return fails("allocate", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails("allocate", ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails("allocate", ENOMEM) ? NULL : __libc_realloc(block, size);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static time_t readings;
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if ((clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) && strcmp(kind, "clock") == 0) {
        readings++;
        now->tv_sec += (readings % 2 ? readings : -readings) * JUMP_SECONDS;
    }
    return result;
}

time_t time(time_t *copy)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (copy)
        *copy = now.tv_sec;
    return now.tv_sec;
}
