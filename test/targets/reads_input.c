/* Its input is a script of calls on that very input and on the standard streams, three bytes to a
 * step. The work that it ends with sums up all that it saw, so that a run need touch no other file.
 * With "count" as its input, it reads a thousand times and notes how many the kernel saw. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *path;
static int fd;
static unsigned sum;
static unsigned char bytes[256];
static void *volatile nowhere = (void *)8;

static void see(long result)
{
    sum = sum * 31 + (unsigned)(result < 0 ? -errno : result);
    for (size_t i = 0; i < sizeof bytes; i++)
        sum = sum * 3 + bytes[i];
}

static void see_status(int result, const struct stat *status)
{
    see(result < 0 ? result : status->st_size + status->st_mode + status->st_blocks);
}

static void *read_one(void *unused)
{
    see(read(fd, bytes, 1));
    return unused;
}

static void usual_step(unsigned kind, unsigned number)
{
    static const int flags[] = { O_RDONLY, O_CLOEXEC, O_NONBLOCK, O_RDONLY };
    struct stat status;
    switch (kind % 12) {
    case 0:
        return see(read(fd, bytes, number % 40));
    case 1:
        return see(pread(fd, bytes, number % 7, (long)number - 9));
    case 2:
        return see(lseek(fd, (long)(number / 4) - 20, (int)(number % 3)));
    case 3:
        return see_status(fstat(fd, &status), &status);
    case 4:
        return see_status(number % 2 ? stat(path, &status) : lstat(path, &status), &status);
    case 5:
        if (fd != STDIN_FILENO) {
            see(close(fd));
            see(fd = open(path, flags[number % 4]));
        }
        return;
    case 6:
        return see(fcntl(fd, F_GETFD));
    case 7:
        return see(fcntl(fd, F_SETFD, number % 2));
    case 8:
        return see(write(STDOUT_FILENO, bytes, number));
    case 9:
        return see(write(STDERR_FILENO, bytes, number));
    case 10:
        return see(signal(SIGUSR1, number % 2 ? SIG_IGN : SIG_DFL) == SIG_IGN);
    default:
        return see(
            munmap(mmap(NULL, number + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1));
    }
}

/* Each of these would show a shortcut that was not made good in time. */
static void telling_step(unsigned kind, unsigned number)
{
    char name[32];
    struct stat status;
    pthread_t thread;
    switch (kind % 20) {
    case 0:
        return see(syscall(SYS_read, fd, bytes, number % 9));
    case 1:
        return see(readv(fd, &(struct iovec){ bytes, number % 9 }, 1));
    case 2:
        return see(fd = dup(fd));
    case 3:
        return see(open(number % 2 ? path : "/dev/null", O_RDONLY));
    case 4:
        return see(read(fd, nowhere, 4));
    case 5:
        return see(number % 2 ? fstat(fd, nowhere) : stat(nowhere, &status));
    case 6:
        return see(write(1 + (int)(number % 2), nowhere, 4));
    case 7:
        snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
        return see_status(stat(name, &status), &status);
    case 8:
        return see(lseek(STDERR_FILENO, 0, SEEK_CUR));
    case 9:
        return see(close((int)(number % 4)));
    case 10:
        return see(dup2((int)(number % 4), (int)(number / 4 % 4)));
    case 11:
        return see(fcntl(fd, F_GETFL));
    case 12:
        return see(truncate(path, number % 64));
    case 13:
        return see(pthread_create(&thread, NULL, read_one, NULL) || pthread_join(thread, NULL));
    case 14:
        return see(raise(SIGWINCH));
    case 15:
        return see(write(fd, bytes, 1));
    case 16:
        return see(lseek(fd, 1L << (number % 40), SEEK_SET));
    case 17:
        return see(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, 3 }));
    case 18:
        return see(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED);
    default:
        for (unsigned i = 0; i < 8 * number; i++)
            see(syscall(SYS_lseek, fd, 1, SEEK_CUR));
    }
}

static void count_reads(void)
{
    for (int i = 0; i < 1000; i++)
        see(read(fd, bytes, 1));
    char text[256] = "";
    if (read(open("/proc/thread-self/io", O_RDONLY), text, sizeof text - 1) > 0)
        dprintf(open("counts", O_WRONLY | O_CREAT | O_APPEND, 0600), "%s", text);
}

int main(int argc, char **argv)
{
    unsigned char script[128] = { 0 };
    path = argc > 1 ? argv[1] : "/dev/null";
    fd = argc > 1 ? open(path, O_RDONLY) : STDIN_FILENO;
    ssize_t size = read(fd, script, sizeof script);
    if (strcmp((const char *)script, "count") == 0)
        count_reads();
    see(lseek(fd, script[0] % 8, SEEK_SET));
    for (const unsigned char *step = script; step + 3 <= script + size; step += 3)
        (step[0] < 24 ? telling_step : usual_step)(step[1], step[2]);
    for (volatile unsigned turn = 0; turn < sum % 65521; turn++)
        continue;
    return 0;
}
