/* Prints all the state that a run can see, then changes the part of it that its input names.
 * Under a sound executor every run prints the same. A line goes to the file in argv[2]:
 * the process id, a space, and the state. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE       ((size_t)4096)
#define FAR_AWAY   ((void *)0x200000000000)
#define HUGE_BYTES ((size_t)64 << 20)

static volatile int initialised = 7;
static volatile uint8_t huge[HUGE_BYTES];
static _Thread_local volatile int thread_local_value;
static volatile uint8_t *early_mapping;
static char *volatile kept;
static char **arguments;
static int early_fd, answers[2];

__attribute__((constructor)) static void before_main(void)
{
    early_mapping = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    early_mapping[0] = huge[HUGE_BYTES / 2] = 'e';
    early_fd = open("/proc/self/exe", O_RDONLY);
}

static void on_signal(int number)
{
    initialised = number;
}

static void at_exit(void)
{
    initialised++;
}

static void *in_thread(void *argument)
{
    initialised++;
    return argument;
}

/* Writes a mark into unused stack, or counts the marks that are there. */
__attribute__((noinline, no_sanitize("address"))) static int mark_stack(size_t depth, int writes)
{
    volatile char *bytes = __builtin_alloca(depth);
    int marks = 0;
    for (size_t i = 0; i < depth / 2; i += PAGE / 8) {
        marks += bytes[i] == 'M' && bytes[i + 1] == 'k'; // NOLINT: reads what was left there
        if (writes)
            bytes[i] = 'M', bytes[i + 1] = 'k';
    }
    return marks;
}

static void describe_memory(FILE *out)
{
    fprintf(out, "data=%d bss=%d,%d tls=%d early=%c ", initialised, huge[0] + huge[HUGE_BYTES / 4],
            huge[HUGE_BYTES / 2], thread_local_value, early_mapping[0]);
    fprintf(out, "stack=%d,%d ", mark_stack(64 << 10, 0), mark_stack(2 << 20, 0));
    void *far = mmap(FAR_AWAY, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fprintf(out, "far_is_free=%d ", far == FAR_AWAY);
    munmap(far, PAGE);
    void *near = mmap(NULL, HUGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fprintf(out, "next_mapping=%td ", (char *)near - (char *)early_mapping);
    munmap(near, HUGE_BYTES);
    fprintf(out, "break=%p argument=%c variable=%s locale=%s rand=%ld rounding=%d library=%d ",
            sbrk(0), arguments[0][0], getenv("LEAK") ? "set" : "unset", setlocale(LC_ALL, NULL),
            random(), fegetround(), dlopen("libutil.so.1", RTLD_NOW | RTLD_NOLOAD) != NULL);
}

static void describe_process(FILE *out)
{
    struct sigaction action;
    sigset_t mask;
    stack_t stack;
    struct rlimit limit;
    struct stat output;
    char folder[PAGE];
    sigaction(SIGUSR1, NULL, &action);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaltstack(NULL, &stack);
    getrlimit(RLIMIT_FSIZE, &limit);
    fstat(STDOUT_FILENO, &output);
    fprintf(out, "handler=%d blocked=%d signal_stack=%zu limit=%lu folder=%s ",
            action.sa_handler != SIG_DFL, sigismember(&mask, SIGUSR1), stack.ss_size,
            limit.rlim_cur, getcwd(folder, sizeof folder));
    struct flock lock = { .l_type = F_WRLCK };
    fcntl(early_fd, F_OFD_GETLK, &lock);
    fprintf(out, "umask=%o alarm=%u lock=%d ", umask(022), alarm(0), lock.l_type);
    fprintf(out, "next_fd=%d stdout=%o,%d early_offset=%ld tired=%d\n", dup(STDERR_FILENO),
            output.st_mode, fcntl(STDOUT_FILENO, F_GETFD), lseek(early_fd, 0, SEEK_CUR),
            clock() > CLOCKS_PER_SEC / 5);
}

/* Too large for any hole and too odd to be aligned, so it adjoins the runtime's lowest mapping. */
static void overflow_large_block(void)
{
    size_t size = HUGE_BYTES + PAGE;
    kept = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(kept + size, 'x', 8 * PAGE);
}

static void change_memory(const char *deed)
{
    if (!strcmp(deed, "globals"))
        initialised = thread_local_value = early_mapping[0] = huge[0] = huge[HUGE_BYTES / 2] = 'x';
    if (!strcmp(deed, "stack"))
        mark_stack(64 << 10, 1), mark_stack(2 << 20, 1);
    if (!strcmp(deed, "heap"))
        for (int i = 0; i < 64; i++)
            kept = memset(malloc(60000), 1, 60000);
    if (!strcmp(deed, "large-block"))
        kept = realloc(memset(malloc(1 << 20), 1, 1 << 20), 8 << 20);
    if (!strcmp(deed, "mapping"))
        kept = mmap(FAR_AWAY, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!strcmp(deed, "map-input"))
        kept = mmap(NULL, 1, PROT_READ, MAP_SHARED, open(arguments[1], O_RDONLY), 0);
    if (!strcmp(deed, "empty-ranges"))
        munmap(NULL, 0), mprotect((void *)early_mapping, 0, PROT_NONE);
    if (!strcmp(deed, "block-and-global"))
        free(kept = memset(malloc(1 << 20), 1, 1 << 20)), huge[HUGE_BYTES / 2] = 'x';
    if (!strcmp(deed, "zeroes-and-global"))
        kept = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open("/dev/zero", O_RDONLY), 0),
        huge[HUGE_BYTES / 4] = 'x';
    if (!strcmp(deed, "overflow"))
        overflow_large_block();
    if (!strcmp(deed, "discard"))
        madvise((void *)early_mapping, PAGE, MADV_DONTNEED);
    if (!strcmp(deed, "discard-much"))
        madvise((void *)((uintptr_t)&huge[PAGE] & -PAGE), HUGE_BYTES - PAGE, MADV_DONTNEED);
    if (!strcmp(deed, "move"))
        kept = mremap((void *)early_mapping, PAGE, HUGE_BYTES, MREMAP_MAYMOVE);
    if (!strcmp(deed, "unmap"))
        munmap((void *)early_mapping, PAGE);
    if (!strcmp(deed, "protect"))
        mprotect((void *)early_mapping, PAGE, PROT_NONE);
    if (!strcmp(deed, "arguments"))
        arguments[0][0] = 'x', setenv("LEAK", "1", 1);
    if (!strcmp(deed, "libc"))
        setlocale(LC_ALL, "C.UTF-8"), srandom(9), atexit(at_exit), fesetround(FE_UPWARD);
    if (!strcmp(deed, "library"))
        dlopen("libutil.so.1", RTLD_NOW);
}

static void change_files(const char *deed)
{
    char byte;
    if (!strcmp(deed, "open"))
        open("/dev/null", O_RDONLY), dup2(STDIN_FILENO, 300);
    if (!strcmp(deed, "close"))
        for (int fd = 0; fd < 100; fd++)
            close(fd);
    if (!strcmp(deed, "close-each"))
        for (int fd = 3; fd < 2000; fd++)
            close(fd);
    if (!strcmp(deed, "close-all"))
        syscall(436, 0, ~0u, 0); /* close_range, which older headers do not name */
    if (!strcmp(deed, "redirect"))
        dup2(early_fd, STDOUT_FILENO), fcntl(STDOUT_FILENO, F_SETFD, FD_CLOEXEC);
    if (!strcmp(deed, "offset") && read(early_fd, &byte, 1) != 1)
        abort();
    if (!strcmp(deed, "reopen-output"))
        for (int way = 0; way < 4; way++) {
            char *path = NULL;
            asprintf(&path, "/proc/%d/fd/1", getpid());
            const char *paths[] = { "/proc/self/fd/1", "/dev/stdout", "/dev/fd/2", path };
            fputs("text", fopen(paths[way], "w"));
        }
    if (!strcmp(deed, "write-proc"))
        dprintf(openat(open("/proc/self", O_RDONLY), "comm", O_WRONLY), "changed");
    if (!strcmp(deed, "remove-input"))
        unlink(arguments[1]);
    if (!strcmp(deed, "rewrite-input"))
        fputs("a text that is longer than any of the inputs", fopen(arguments[1], "w"));
    if (!strcmp(deed, "replace-input") && (unlink(arguments[1]) || symlink("/", arguments[1])))
        abort();
}

static void *spin_in_thread(void *argument)
{
    for (initialised = 1;;)
        continue;
    return argument;
}

static void *exit_in_thread(void *argument)
{
    thread_local_value = 1;
    exit(0);
    return argument;
}

static void *answer_and_die(void *deed)
{
    if (write(answers[1], "!", 1) == 1 && strstr(deed, "abort"))
        abort();
    __builtin_trap();
}

static void *post(void *semaphore)
{
    sem_post(semaphore);
    return NULL;
}

/* Nearly all its time goes to calls that reset serves, so that is where its turns end. */
static void *call_in_thread(void *number)
{
    static _Atomic int turns, last;
    sigset_t own, seen;
    sigemptyset(&own);
    sigaddset(&own, (int)(intptr_t)number);
    while (turns < 4) {
        char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        pthread_sigmask(SIG_SETMASK, &own, NULL);
        pthread_sigmask(SIG_BLOCK, NULL, &seen);
        if (page[0]++ || munmap(page, PAGE) || !sigismember(&seen, (int)(intptr_t)number))
            abort();
        turns += last != (intptr_t)number;
        last = (int)(intptr_t)number;
    }
    return NULL;
}

static void *open_pipe(void *flags)
{
    return open("pipe", (int)(intptr_t)flags) < 0 ? flags : NULL;
}

static void start_threads(const char *deed)
{
    pthread_t thread;
    int count = !strcmp(deed, "thread") + 300 * !strcmp(deed, "many-threads");
    while (count-- > 0)
        pthread_create(&thread, NULL, in_thread, NULL), pthread_join(thread, NULL);
    if (!strcmp(deed, "exit-in-thread"))
        pthread_create(&thread, NULL, exit_in_thread, NULL), pause();
    if (!strcmp(deed, "spinning-threads"))
        for (pthread_create(&thread, NULL, spin_in_thread, NULL); initialised != 1;)
            continue;
    if (!strcmp(deed, "calling-threads") &&
        pthread_create(&thread, NULL, call_in_thread, (void *)SIGUSR1) == 0)
        call_in_thread((void *)SIGUSR2), pthread_join(thread, NULL);
    sem_t shared;
    if (!strcmp(deed, "shared-futex") && sem_init(&shared, 1, 0) == 0)
        pthread_create(&thread, NULL, post, &shared), sem_wait(&shared);
    if (!strncmp(deed, "answer-and-", 11) && pipe(answers) == 0 &&
        (pthread_create(&thread, NULL, answer_and_die, (void *)deed) ||
         read(answers[0], &count, 1) != 1))
        exit(1);
    if (!strncmp(deed, "pipe-to-", 8)) {
        intptr_t flags = strstr(deed, "read") ? O_RDONLY : O_WRONLY;
        pthread_create(&thread, NULL, open_pipe, (void *)(O_RDONLY + O_WRONLY - flags));
        open_pipe((void *)flags), pthread_join(thread, NULL);
    }
    if (!strcmp(deed, "outlive-main"))
        pthread_create(&thread, NULL, in_thread, NULL), pthread_exit(NULL);
}

static void change_process(const char *deed)
{
    static char signal_stack[1 << 16];
    sigset_t all;
    sigfillset(&all);
    if (!strcmp(deed, "signals")) {
        signal(SIGUSR1, on_signal), signal(SIGSYS, SIG_IGN), sigprocmask(SIG_BLOCK, &all, NULL);
        sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof signal_stack }, NULL);
    }
    if (!strcmp(deed, "raise"))
        signal(SIGUSR1, on_signal), raise(SIGUSR1);
    if (!strcmp(deed, "timer"))
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_sec = 1000 }, NULL);
    if (!strcmp(deed, "near-timer"))
        alarm(15);
    if (!strcmp(deed, "umask"))
        umask(0777);
    if (!strcmp(deed, "lock"))
        fcntl(early_fd, F_SETLK, &(struct flock){ .l_type = F_RDLCK });
    if (!strcmp(deed, "child") && (fork() == 0 || wait(NULL) < 0))
        _exit(0);
    if (!strcmp(deed, "exec"))
        execlp("true", "true", NULL);
    if (!strcmp(deed, "folder") && chdir("/"))
        abort();
    if (!strcmp(deed, "limit"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 30, 1 << 30 });
    while (!strcmp(deed, "spin") && clock() < CLOCKS_PER_SEC / 4)
        continue;
    if (!strcmp(deed, "quick-exit"))
        _exit(3);
}

int main(int argc, char **argv)
{
    int first_errno = errno;
    char deed[64] = "";
    FILE *input = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!input || !fgets(deed, sizeof deed, input))
        abort();
    arguments = argv;

    FILE *log = fopen(argv[2], "a");
    fprintf(log, "%d errno=%d input_is_whole=%d ", getpid(), first_errno, !strchr(deed, ' '));
    describe_memory(log);
    describe_process(log);
    fclose(log);

    change_memory(deed);
    change_files(deed);
    change_process(deed);
    start_threads(deed);
    return 0;
}
