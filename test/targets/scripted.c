/* Usage: scripted SCRIPT. Takes any bytes for a program of file, process, thread, signal and timer
 * calls.
 *
 * It works in a folder of its own, named as the script is, and writes what each step returned to a
 * transcript beside that. A program that ends well removes its folder. So two executors must leave
 * the same files, and a step that is made twice, or sees another run's traces, shows in them. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PAGE            4096
#define TRANSCRIPT_FD   40
#define HELPER_FD       44
#define HELPER_COUNT    7

static const char *const names[] = { "a", "b", "c" };
static const int signals[] = { SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGCHLD, SIGSYS, SIGTERM };

static const char *own_name;
static int top, folder;
static volatile sig_atomic_t signals_handled;
static sigjmp_buf recovery;
static _Alignas(PAGE) char pages[4][PAGE], spare_pages[4][PAGE];

#define PICK(array, n) ((array)[(n) % COUNT_OF(array)])
#define NAME(n)        PICK(names, n)

static void count_signal(int number)
{
    signals_handled += number;
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void mask(int how, int number)
{
    sigset_t set = only(number);
    sigprocmask(how, &set, NULL);
}

/* Out of the way of the descriptors that the steps shuffle. */
static int keep(int fd, int number)
{
    if (dup2(fd, number) < 0)
        abort();
    close(fd);
    return number;
}

static void tidy_up(void)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (unlinkat(folder, names[i], 0) != 0)
            unlinkat(folder, names[i], AT_REMOVEDIR);
    unlinkat(top, own_name, AT_REMOVEDIR);
    char from[64], to[64];
    snprintf(from, sizeof from, "%s.unfinished", own_name);
    snprintf(to, sizeof to, "%s.finished", own_name);
    renameat(top, from, top, to);
}

/* ---- Steps that a reset worker can undo ---- */

static long create(unsigned n)
{
    return openat(folder, NAME(n), O_CREAT | O_EXCL | O_RDWR, 0666);
}

static long append(unsigned n)
{
    int fd = openat(folder, NAME(n), O_CREAT | O_APPEND | O_WRONLY, 0666);
    return fd < 0 ? fd : write(fd, "text", 4) + close(fd);
}

static long look_at(unsigned n)
{
    struct stat status;
    if (fstatat(folder, NAME(n), &status, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    return (long)status.st_mode * 1000 + (S_ISREG(status.st_mode) ? status.st_size : 0);
}

static long make_folder(unsigned n)
{
    return mkdirat(folder, NAME(n), 0777);
}

static long make_link(unsigned n)
{
    return n & 8 ? symlinkat(NAME(n + 1), folder, NAME(n))
                 : linkat(folder, NAME(n + 1), folder, NAME(n), 0);
}

static long remove_name(unsigned n)
{
    return unlinkat(folder, NAME(n), n & 8 ? AT_REMOVEDIR : 0);
}

static long change_name(unsigned n)
{
    return renameat(folder, NAME(n), folder, NAME(n + 1));
}

static long lock_record(unsigned n)
{
    return fcntl((int)append(n) < 0 ? -1 : openat(folder, NAME(n), O_RDWR), F_SETLK,
                 &(struct flock){ .l_type = F_WRLCK });
}

static long shuffle_descriptors(unsigned n)
{
    int fd = (int)(n % 3);
    return n & 8 ? close(fd) : n & 16 ? dup2(STDOUT_FILENO, fd) : dup(fd);
}

static long print(unsigned n)
{
    return fprintf(n & 1 ? stdout : stderr, "%s", "") + fcntl((int)(n % 3), F_GETFD);
}

static long write_memory(unsigned n)
{
    return ++PICK(pages, n)[n];
}

static long allocate(unsigned n)
{
    static char *block;
    free(block);
    block = calloc(n + 1, PAGE);
    return ++block[(size_t)n * PAGE];
}

static long set_action(unsigned n)
{
    static void (*const actions[])(int) = { count_signal, count_signal, SIG_IGN, SIG_DFL };
    void (*old)(int) = signal(PICK(signals, n), PICK(actions, n / 8));
    return (old == SIG_IGN) + 2 * (old == count_signal);
}

static long set_mask(unsigned n)
{
    sigset_t set = only(PICK(signals, n)), old;
    sigprocmask(n & 8 ? SIG_BLOCK : SIG_UNBLOCK, &set, &old);
    return sigismember(&old, PICK(signals, n)) + 2L * signals_handled;
}

static long set_signal_stack(unsigned n)
{
    static char room[1 << 16];
    stack_t old;
    sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room - n }, &old);
    return (long)old.ss_size;
}

static long ask_who_we_are(unsigned n)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (getpid() == syscall(SYS_gettid)) + 2 * (clock() < CLOCKS_PER_SEC) +
           16 * usage.ru_utime.tv_sec + 4 * !getenv(NAME(n)) + 8L * setenv(NAME(n), "set", 1);
}

static long change_process(unsigned n)
{
    switch (n % 3) {
    case 0:
        return umask(n & 077);
    case 1:
        return (n & 8 ? fchdir(folder) : chdir(own_name)) + access(own_name, F_OK);
    default:
        return setuid(getuid()) + setresgid(-1, getgid(), -1);
    }
}

/* A hard limit is never raised, which only some users may do. */
static long set_limit(unsigned n)
{
    static const struct {
        int resource;
        rlim_t least;
    } kinds[] = { { RLIMIT_NOFILE, 64 },      { RLIMIT_CORE, 0 },   { RLIMIT_FSIZE, 1 << 20 },
                  { RLIMIT_STACK, 16 << 20 }, { RLIMIT_CPU, 1000 }, { RLIMIT_DATA, 1 << 30 } };
    struct rlimit limit;
    getrlimit(PICK(kinds, n).resource, &limit);
    struct rlimit wanted = { PICK(kinds, n).least + n, limit.rlim_max };
    if (n & 64 && wanted.rlim_cur < limit.rlim_max)
        wanted.rlim_max = wanted.rlim_cur;
    return setrlimit(PICK(kinds, n).resource, &wanted) + (long)(limit.rlim_cur % 100003) +
           (long)(limit.rlim_max % 100003);
}

/* Too far off to fire. What was left of the last setting is rounded, as it depends on the time. */
static long set_watchdog(unsigned n)
{
    static timer_t timer;
    static int has_timer;
    long seconds = n & 64 ? 0 : 1000 * (n + 1L);
    struct itimerval old = { 0 };
    struct itimerspec older = { 0 };
    if (n % 4 == 0)
        old.it_value.tv_sec = alarm((unsigned)seconds);
    else if (n % 4 == 1)
        setitimer((int)(n / 4 % 3), &(struct itimerval){ .it_value.tv_sec = seconds }, &old);
    else if (!has_timer)
        return (has_timer = !timer_create(CLOCK_MONOTONIC, NULL, &timer)) + (long)timer;
    else if (n % 4 == 2)
        timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_sec = seconds }, &older);
    else
        return has_timer = timer_delete(timer);
    return (old.it_value.tv_sec + older.it_value.tv_sec + 500) / 1000;
}

static long lock_file(unsigned n)
{
    int fd = openat(n & 8 ? top : folder, ".", O_RDONLY);
    return flock(fd, (n & 1 ? LOCK_EX : LOCK_SH) | LOCK_NB);
}

static long await_event(unsigned n)
{
    int ends[2] = { -1, -1 };
    if (n % 3 == 0)
        ends[0] = ends[1] = eventfd(0, 0);
    else if (n % 3 == 1 ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        return -1;
    int set = epoll_create1(0);
    struct epoll_event event = { .events = EPOLLIN };
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    if (n & 8 && write(ends[1], &(uint64_t){ 1 }, sizeof(uint64_t)) < 0)
        return -1;
    return 100L * epoll_wait(set, &event, 1, 0) + set;
}

static long use_descriptor(unsigned n)
{
    int fd = (int)(n / 8 % 3);
    char terminal[64];
    switch (n % 5) {
    case 0:
        return ioctl(fd, _IOR('T', 0x2a, char[44]), terminal); /* TCGETS2 */
    case 1:
        return ioctl(fd, n & 64 ? FIOCLEX : FIONCLEX);
    case 2:
        return syscall(436, fd + 2, TRANSCRIPT_FD - 1, 0); /* close_range */
    case 3:
        return syscall(436, HELPER_FD + 2 * HELPER_COUNT, ~0u, 0);
    default:
        return fileno(tmpfile() ?: stdin);
    }
}

static long reopen(unsigned n)
{
    char path[64];
    int fd = openat(folder, NAME(n), O_CREAT | O_WRONLY, 0666);
    snprintf(path, sizeof path, n & 8 ? "/proc/self/fd/%d" : "/dev/fd/%d", fd);
    return write(open(path, O_WRONLY | (n & 16 ? O_TRUNC : O_APPEND)), "again", 5);
}

static long cover_memory(unsigned n)
{
    static int is_gone[COUNT_OF(spare_pages)];
    char *page = PICK(spare_pages, n);
    if (n & 8 && !PICK(is_gone, n)++)
        return munmap(page, PAGE);
    long result = mprotect(page, PAGE, n & 16 ? PROT_READ : PROT_READ | PROT_WRITE);
    return result + 2L * (getcwd(page, PAGE) != NULL);
}

static long change_mappings(unsigned n)
{
    static char *block;
    static size_t size;
    static _Alignas(PAGE) char early[PAGE];
    size_t wanted = (n / 8 + 1UL) * 9 * PAGE;
    if (!block)
        block =
            mmap(NULL, size = wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long seen = block[0]++ + 10L * block[size - 1]++;
    switch (n % 6) {
    case 0:
        block = mremap(block, size, wanted, MREMAP_MAYMOVE);
        size = wanted;
        return seen;
    case 1:
        return seen + madvise(block, size, MADV_DONTNEED);
    case 2:
        seen += munmap(block, size) + 1000L * (getcwd(block, PAGE) != NULL);
        block = NULL;
        return seen;
    case 3:
        return seen + mprotect(block, PAGE, PROT_READ) + 1000L * (getcwd(block, PAGE) != NULL) +
               mprotect(block, PAGE, PROT_READ | PROT_WRITE);
    case 4:
        return ++early[n] + (n & 8 ? madvise(early, PAGE, MADV_DONTNEED) : 0);
    default:
        return ++*(char *)sbrk((intptr_t)wanted) + (n & 8 && sbrk(-PAGE));
    }
}

static long change_open_file(unsigned n)
{
    int ends[2];
    if (pipe(ends) != 0)
        return -1;
    return fcntl(ends[0], F_SETFL, n & 1 ? O_NONBLOCK : 0) + fcntl(ends[0], F_GETFL) +
           fcntl(ends[1], F_SETPIPE_SZ, PAGE << n % 4) +
           fcntl(ends[1], n & 8 ? F_DUPFD : F_DUPFD_CLOEXEC, n % 16);
}

static long change_attributes(unsigned n)
{
    return n & 8 ? fchmodat(folder, NAME(n), 0700 | (n & 077), 0)
                 : utimensat(folder, NAME(n), NULL, 0) + fchownat(folder, NAME(n), -1, -1, 0);
}

static long read_timers(unsigned n)
{
    struct itimerval left;
    struct tms used;
    getitimer((int)(n % 3), &left);
    times(&used);
    return (left.it_value.tv_sec + 500) / 1000 + 1000 * (used.tms_utime / sysconf(_SC_CLK_TCK));
}

/* ---- Threads, whose results do not depend on their order ---- */

static void *append_in_thread(void *n)
{
    return append(*(unsigned *)n) < 0 ? NULL : n;
}

static long start_thread(unsigned n)
{
    pthread_t thread;
    void *result = NULL;
    pthread_create(&thread, NULL, append_in_thread, &n);
    pthread_join(thread, &result);
    return result != NULL;
}

static void *await_signal(void *number)
{
    sigset_t set = only(SIGURG);
    siginfo_t info;
    while (sigwaitinfo(&set, &info) < 0)
        continue;
    *(long *)number = info.si_signo + 100L * (info.si_pid == getpid()) + 1000L * info.si_code;
    return NULL;
}

static long signal_thread(unsigned n)
{
    pthread_t thread;
    long result = 0;
    mask(SIG_BLOCK, SIGURG);
    pthread_create(&thread, NULL, await_signal, &result);
    if (n & 1)
        sched_yield();
    pthread_kill(thread, SIGURG);
    pthread_join(thread, NULL);
    return result;
}

/* For loops whose turns do depend on it. */
#define UNCOUNTED __attribute__((no_sanitize("coverage")))

/* Each helper outlives its step, and has its own way to wait for the next job. */
static struct helper {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_job;
    sem_t is_done;
    long (*_Atomic job)(unsigned n);
    long result;
    unsigned n;
    int error;
    int has_started;
} helpers[HELPER_COUNT];

UNCOUNTED static void await_job(struct helper *helper, int way)
{
    int fd = HELPER_FD + 2 * way;
    char byte;
    fd_set set = { 0 };
    FD_SET(fd, &set);
    if (way == 0) {
        pthread_mutex_lock(&helper->lock);
        if (!helper->job)
            pthread_cond_wait(&helper->has_job, &helper->lock);
        pthread_mutex_unlock(&helper->lock);
    } else if (way == 1) {
        sched_yield();
    } else if (way == 2) {
        usleep(200);
    } else if (way == 3 || (way == 4 && poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1) > 0) ||
               (way == 5 && select(fd + 1, &set, NULL, NULL, NULL) > 0 && FD_ISSET(fd, &set)) ||
               (way == 6 && ppoll(&(struct pollfd){ fd, POLLIN, 0 }, 1,
                                  &(struct timespec){ .tv_nsec = 500000 }, NULL) > 0)) {
        if (read(fd, &byte, 1) == 0)
            abort();
    }
}

UNCOUNTED static void *help(void *argument)
{
    for (struct helper *helper = argument;;) {
        while (!helper->job)
            await_job(helper, (int)(helper - helpers));
        errno = 0;
        helper->result = helper->job(helper->n);
        helper->error = errno;
        helper->job = NULL;
        sem_post(&helper->is_done);
    }
    return NULL;
}

/* A signal for the whole process must go to the main thread. */
static void start_helper(struct helper *helper, int fd)
{
    int ends[2];
    sigset_t blocked, old;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&blocked, signals[i]);
    if (pipe(ends) != 0)
        abort();
    keep(ends[0], fd);
    keep(ends[1], fd + 1);
    sem_init(&helper->is_done, fd % 4 == 0, 0);
    pthread_sigmask(SIG_BLOCK, &blocked, &old);
    pthread_create(&helper->thread, NULL, help, helper);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

UNCOUNTED static long delegate(long (*job)(unsigned n), unsigned n)
{
    struct helper *helper = &PICK(helpers, n);
    int fd = HELPER_FD + 2 * (int)(helper - helpers);
    if (!helper->has_started++)
        start_helper(helper, fd);
    pthread_mutex_lock(&helper->lock);
    helper->n = n;
    helper->job = job;
    pthread_cond_signal(&helper->has_job);
    pthread_mutex_unlock(&helper->lock);
    if (writev(fd + 1, &(struct iovec){ "!", 1 }, 1) != 1)
        abort();
    while (sem_wait(&helper->is_done) != 0)
        continue;
    errno = helper->error;
    return helper->result;
}

/* All that is a thread's own. */
static long describe_thread(unsigned n)
{
    static _Thread_local long calls, id;
    char name[16] = "";
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    prctl(PR_GET_NAME, name);
    prctl(PR_SET_NAME, NAME(n));
    id = id ? id : syscall(SYS_gettid);
    long rounding = fegetround();
    fesetround(n & 1 ? FE_UPWARD : FE_TONEAREST);
    return (id == syscall(SYS_gettid)) + 2 * (id == getpid()) + 4 * sigismember(&blocked, SIGUSR1) +
           10 * ++calls + 1000L * name[0] + 1000000 * rounding;
}

static void *send_byte(void *fd)
{
    send(*(int *)fd, "!", 1, 0);
    return NULL;
}

static long receive_from_thread(unsigned n)
{
    pthread_t thread;
    int ends[2];
    char byte = 0;
    struct epoll_event event = { .events = EPOLLIN };
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return -1;
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    pthread_create(&thread, NULL, send_byte, &ends[1]);
    long ready = n & 1 ? epoll_wait(set, &event, 1, -1) : 0;
    recv(ends[0], &byte, 1, 0);
    pthread_join(thread, NULL);
    return ready + byte + close(set) + close(ends[0]) + close(ends[1]);
}

static long time_out(unsigned n)
{
    sem_t never;
    struct timespec end;
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec = end.tv_nsec < 999000000 ? end.tv_nsec + 1000L * n : end.tv_nsec;
    return sem_timedwait(&never, &end);
}

static long use_helper(unsigned n)
{
    static long (*const jobs[])(unsigned) = { describe_thread, describe_thread, append,
                                              allocate,        time_out,        set_watchdog,
                                              start_thread,    set_signal_stack };
    return delegate(PICK(jobs, n / 32), n);
}

/* ---- Steps that release a run ---- */

static long send_signal(unsigned n)
{
    return (n & 8 ? raise(PICK(signals, n)) : kill(getpid(), PICK(signals, n))) + signals_handled;
}

static long break_pipe(unsigned n)
{
    int ends[2];
    if (pipe(ends) != 0)
        return -1;
    close(ends[0]);
    return write(ends[1], "text", n % 4 + 1) + signals_handled;
}

static long await_timer(unsigned n)
{
    sigset_t set = only(SIGALRM);
    timer_t timer;
    mask(SIG_BLOCK, SIGALRM);
    if (n & 1)
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 100 }, NULL);
    else if (timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 100000 }, NULL);
    return sigwaitinfo(&set, NULL);
}

static long start_child(unsigned n)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0 && n & 8)
        execl("/bin/sh", "sh", "-c", "exit 3", NULL);
    if (child == 0)
        _exit((int)append(n));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static void *lock_and_end(void *lock)
{
    pthread_mutex_lock(lock);
    return NULL;
}

static long inherit_lock(unsigned n)
{
    pthread_t thread;
    pthread_mutex_t *lock = malloc(sizeof(pthread_mutex_t) + n);
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &robust);
    pthread_create(&thread, NULL, lock_and_end, lock);
    pthread_join(thread, NULL);
    return pthread_mutex_lock(lock);
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static long survive_fault(unsigned n)
{
    volatile char *page = PICK(pages, n);
    signal(SIGSEGV, recover);
    mprotect((char *)page, PAGE, PROT_READ);
    int number = sigsetjmp(recovery, 1);
    if (number == 0)
        page[0]++;
    signal(SIGSEGV, SIG_DFL);
    return number + mprotect((char *)page, PAGE, PROT_READ | PROT_WRITE);
}

static long pass_bad_pointer(unsigned n)
{
    return n & 1 ? syscall(SYS_rt_sigaction, SIGUSR1, 8L, NULL, 8L) : syscall(SYS_open, 8L, O_RDWR);
}

/* ---- Ends ---- */

static long die(unsigned n)
{
    static char *volatile nowhere;
    static volatile int zero;
    switch (n % 6) {
    case 0:
        abort();
    case 1:
        return *nowhere; // NOLINT(clang-analyzer-core.NullDereference)
    case 2:
        return (int)n / zero; // NOLINT(clang-analyzer-core.DivideZero)
    case 3:
        __builtin_trap();
    case 4:
        return kill(getpid(), SIGKILL);
    default:
        signal(SIGALRM, SIG_DFL);
        mask(SIG_UNBLOCK, SIGALRM);
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 100 }, NULL);
        for (;;)
            pause();
    }
}

static long leave(unsigned n)
{
    tidy_up();
    if (n % 3 == 0)
        execl("/bin/sh", "sh", "-c", "exit 5", NULL);
    if (n % 3 == 1)
        _exit((int)(n % 16));
    exit((int)(n % 16));
}

static long release_helper(unsigned n)
{
    static long (*const jobs[])(unsigned) = { start_child, survive_fault, pass_bad_pointer, leave };
    return n % 8 == 0 ? delegate(die, n / 8 % 5) : delegate(PICK(jobs, n / 8), n);
}

#define STEP(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
static const struct step {
    const char *name;
    long (*take)(unsigned n);
} usual[] = { STEP(create),
              STEP(append),
              STEP(look_at),
              STEP(make_folder),
              STEP(make_link),
              STEP(remove_name),
              STEP(change_name),
              STEP(lock_record),
              STEP(shuffle_descriptors),
              STEP(print),
              STEP(write_memory),
              STEP(allocate),
              STEP(set_action),
              STEP(set_action),
              STEP(set_mask),
              STEP(set_signal_stack),
              STEP(ask_who_we_are),
              STEP(change_process),
              STEP(set_limit),
              STEP(set_watchdog),
              STEP(lock_file),
              STEP(await_event),
              STEP(use_descriptor),
              STEP(reopen),
              STEP(change_mappings),
              STEP(change_mappings),
              STEP(change_open_file),
              STEP(change_attributes),
              STEP(read_timers),
              STEP(receive_from_thread),
              STEP(cover_memory),
              STEP(signal_thread),
              STEP(describe_thread),
              STEP(use_helper),
              STEP(use_helper),
              STEP(start_thread) },
  rare[] = { STEP(send_signal), STEP(send_signal),    STEP(break_pipe),    STEP(await_timer),
             STEP(start_child), STEP(release_helper), STEP(survive_fault), STEP(pass_bad_pointer),
             STEP(die),         STEP(leave),          STEP(inherit_lock) };

int main(int argc, char **argv)
{
    static char name[8], transcript[64];
    unsigned char step[3];
    int script = keep(open(argv[argc - 1], O_RDONLY), TRANSCRIPT_FD + 1);
    if (read(script, name, sizeof name - 1) != sizeof name - 1)
        return 1;
    own_name = name;
    top = keep(open(".", O_RDONLY), TRANSCRIPT_FD + 2);
    if (mkdir(name, 0777) != 0)
        abort();
    folder = keep(open(name, O_RDONLY), TRANSCRIPT_FD + 3);
    snprintf(transcript, sizeof transcript, "%s.unfinished", name);
    keep(open(transcript, O_WRONLY | O_CREAT | O_APPEND, 0666), TRANSCRIPT_FD);

    /* Only some programs have rare steps, so that workers get a past. */
    unsigned rarity = name[sizeof name - 2] % 2 ? 200 : 256;
    while (read(script, step, sizeof step) == sizeof step) {
        const struct step *next = step[0] < rarity ? &PICK(usual, step[1]) : &PICK(rare, step[1]);
        dprintf(TRANSCRIPT_FD, "%s %u", next->name, step[2]);
        errno = 0;
        long result = next->take(step[2]);
        dprintf(TRANSCRIPT_FD, ": %ld, error %d\n", result, result < 0 ? errno : 0);
    }
    tidy_up();
    return 0;
}
