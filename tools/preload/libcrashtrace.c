/* libcrashtrace.so: afl-triage preloads this into the program, to learn where a run crashes, hangs
 * or fills the memory. crashtrace.h says what it writes. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "protocol/syscall.h"
#include "tools/preload/crashtrace.h"

#define MAX_FRAMES          256
#define HANDLER_STACK_BYTES (256u << 10)

/* A fault this near the stack pointer is the stack's own. */
#define OVERFLOW_REACH_BYTES (64u << 10)

/* A thread looks at the memory after so much of its own time. A late one is sampled often enough to
 * be seen in a loop that leaves nearly all the work to its callees. */
#define TICK_SIGNAL     (SIGRTMAX - 4)
#define GROWTH_TICK_NS  4000000
#define RUNNING_TICK_NS 20000

/* The most places that are written of the function in which the samples part. */
#define MAX_PARTINGS 32

/* 0 on a processor whose registers we do not know. */
#if defined(__x86_64__)
#define STACK_POINTER(context)   ((uintptr_t)(context)->uc_mcontext.gregs[REG_RSP])
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RIP])
#define CALL_RESULT(context)     ((long)(context)->uc_mcontext.gregs[REG_RAX])
#elif defined(__aarch64__)
#define STACK_POINTER(context)   ((uintptr_t)(context)->uc_mcontext.sp)
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.pc)
#define CALL_RESULT(context)     ((long)(context)->uc_mcontext.regs[0])
#else
#define STACK_POINTER(context)   ((void)(context), (uintptr_t)0)
#define PROGRAM_COUNTER(context) ((void)(context), (uintptr_t)0)
#define CALL_RESULT(context)     ((void)(context), 0L)
#endif

static struct {
    int number;
    const char *name;
    struct sigaction earlier; /* may be ASan's, which has more to say */
} fatal_signals[] = {
    { .number = SIGSEGV, .name = "SEGV" }, { .number = SIGBUS, .name = "BUS" },
    { .number = SIGABRT, .name = "ABRT" }, { .number = SIGFPE, .name = "FPE" },
    { .number = SIGILL, .name = "ILL" },   { .number = SIGTRAP, .name = "TRAP" }
};

static char folder[PATH_MAX - 32];
static char program_path[PATH_MAX];

/* Stacks */

struct trace {
    char *frames[MAX_FRAMES];
    int count;
};

/* Leaves out the handler's own frames, to which a sanitizer adds one. */
static void take_trace(struct trace *trace, const ucontext_t *context)
{
    void *all[MAX_FRAMES];
    int count = backtrace(all, MAX_FRAMES);
    int first = 0;
    trace->frames[0] = (char *)PROGRAM_COUNTER(context);
    while (first < count && all[first] != trace->frames[0])
        first++;
    /* A return address may belong to the line after the call. */
    for (trace->count = 1; first + trace->count < count; trace->count++)
        trace->frames[trace->count] = (char *)all[first + trace->count] - 1;
}

static int open_file(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%d", folder, name, (int)getpid());
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

/* Not dprintf, which allocates, and the heap may be what is broken. */
static bool write_text(int fd, const char *text)
{
    return write(fd, text, strlen(text)) > 0;
}

static struct link_map *module_at(const void *address)
{
    struct link_map *module = NULL;
    Dl_info unused;
    dladdr1(address, &unused, (void **)&module, RTLD_DL_LINKMAP);
    return module;
}

static void write_frame(int fd, int number, const void *address)
{
    const struct link_map *module = module_at(address);
    const char *path = !module ? "?" : *module->l_name ? module->l_name : program_path;
    char line[PATH_MAX + 64];
    snprintf(line, sizeof line, "    #%d %p (%s+%#zx)\n", number, address, path,
             (size_t)address - (module ? module->l_addr : 0));
    write_text(fd, line);
}

/* Crashes */

static bool is_overflow(const siginfo_t *info, const ucontext_t *context)
{
    uintptr_t stack_pointer = STACK_POINTER(context);
    uintptr_t distance = (uintptr_t)info->si_addr - stack_pointer + OVERFLOW_REACH_BYTES;
    return info->si_signo == SIGSEGV && info->si_code > 0 && stack_pointer &&
           distance < 2 * OVERFLOW_REACH_BYTES;
}

#if defined(__x86_64__)
static const char *relative_to(const char *end_of_instruction)
{
    int32_t distance;
    memcpy(&distance, end_of_instruction - sizeof distance, sizeof distance);
    return end_of_instruction + distance;
}

/* If the call that returns here names its function, then that function has made the wild call as
 * its last act, by a jump, and has left no frame. NULL otherwise. */
static const char *tail_caller(const char *return_address)
{
    if (!module_at(return_address) || return_address[-5] != '\xe8' ||
        !module_at(relative_to(return_address)))
        return NULL;
    const char *function = relative_to(return_address);

    /* Into a library it goes by a stub: perhaps endbr64 and bnd, then jmp *slot(%rip). */
    const char *jump = function + (memcmp(function, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0);
    jump += *jump == '\xf2';
    const char *beyond =
        memcmp(jump, "\xff\x25", 2) == 0 ? *(char *const *)relative_to(jump + 6) : NULL;
    return module_at(beyond) ? beyond : function;
}

/* After a call through a bad pointer there is no code to unwind from, so step back into the call.
 * Returns how many frames it has written. */
static int leave_wild_call(int fd, const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    if (info->si_signo != SIGSEGV || (greg_t)info->si_addr != registers[REG_RIP])
        return 0;
    write_text(fd, TRACE_WILD_CALL "\n");
    const char *return_address = *(char *const *)registers[REG_RSP];
    registers[REG_RIP] = (greg_t)return_address - 1;
    registers[REG_RSP] += sizeof(greg_t);
    const char *hidden = tail_caller(return_address);
    if (hidden)
        write_frame(fd, 0, hidden);
    return hidden != NULL;
}
#else
#define leave_wild_call(fd, info, context) 0
#endif

/* The kind and the place are written first, as unwinding a broken stack may crash. */
static void write_crash(const char *name, const siginfo_t *info, ucontext_t *context)
{
    int fd = open_file(TRACE_CRASH_FILE);
    char line[128];
    snprintf(line, sizeof line,
             info->si_code > 0 ? "SUMMARY: MobFuzz: %s on unknown address %#018zx\n"
                               : "SUMMARY: MobFuzz: %s\n",
             is_overflow(info, context) ? "stack-overflow" : name, (size_t)info->si_addr);
    if (!write_text(fd, line))
        return;
    int written = leave_wild_call(fd, info, context);
    write_frame(fd, written, (void *)PROGRAM_COUNTER(context));
    struct trace trace;
    take_trace(&trace, context);
    for (int i = 1; i < trace.count; i++)
        write_frame(fd, written + i, trace.frames[i]);
}

int __asan_report_present(void) __attribute__((weak));

/* Another sanitizer, or ASan within a report, would take our call for a fault of its own, and exit
 * with a status that is no crash. */
static void on_crash(int number, siginfo_t *info, void *context)
{
    size_t row = 0;
    while (fatal_signals[row].number != number)
        row++;
    write_crash(fatal_signals[row].name, info, context);
    if (__asan_report_present && !__asan_report_present() &&
        (fatal_signals[row].earlier.sa_flags & SA_SIGINFO))
        fatal_signals[row].earlier.sa_sigaction(number, info, context);
    raise(number);
}

/* Samples */

/* Of one thread: the first that asks. */
struct sampling {
    const char *heading;
    atomic_int thread;
    struct trace first;
    int shared; /* how many outer frames all samples have had in common */
    char *partings[MAX_PARTINGS];
    int parting_count;
};

static struct sampling running = { .heading = TRACE_RUNNING "\n" };
static struct sampling growing = { .heading = TRACE_GROWING "\n" };
static int running_timer;
static size_t growth_bytes;
static size_t resident_mark_bytes;
static _Thread_local bool is_joining __attribute__((tls_model("initial-exec")));

static void write_sample(const char *heading, const struct trace *trace, int first)
{
    int fd = open_file(TRACE_SAMPLES_FILE);
    write_text(fd, heading);
    for (int i = first; i < trace->count; i++)
        write_frame(fd, i - first, trace->frames[i]);
    write_text(fd, "\n");
    close(fd);
}

static bool is_new_parting(struct sampling *sampling, int shared, char *address)
{
    if (shared < sampling->shared)
        sampling->shared = shared, sampling->parting_count = 0;
    for (int i = 0; i < sampling->parting_count; i++)
        if (sampling->partings[i] == address)
            return false;
    if (shared > sampling->shared || sampling->parting_count == MAX_PARTINGS)
        return false;
    sampling->partings[sampling->parting_count++] = address;
    return true;
}

static bool is_this_threads(struct sampling *sampling)
{
    int self = (int)syscall(SYS_gettid);
    int owner = 0;
    return atomic_compare_exchange_strong(&sampling->thread, &owner, self) || owner == self;
}

/* What matters is the frame in which the samples part, as that one never returns. So after the
 * first, a sample is written only if it tells more about that. One that shares nothing with the
 * first could not be unwound. */
static void take_sample(struct sampling *sampling, const ucontext_t *context)
{
    struct trace now;
    const struct trace *first = &sampling->first;
    take_trace(&now, context);
    if (first->count < 2) {
        sampling->first = now;
        sampling->shared = now.count;
        if (now.count > 1)
            write_sample(sampling->heading, &now, 0);
        return;
    }
    int shared = 0;
    while (shared + 1 < now.count && shared < first->count &&
           now.frames[now.count - 1 - shared] == first->frames[first->count - 1 - shared])
        shared++;
    int parting = now.count - 1 - shared;
    if (shared > 0 && is_new_parting(sampling, shared, now.frames[parting]))
        write_sample(sampling->heading, &now, parting);
}

/* The system calls themselves, since libc's may allocate. Unlike setitimer's, such a timer does not
 * follow the program through exec. */
static int make_timer(clockid_t clock, struct sampling *sampling)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
                              .sigev_signo = TICK_SIGNAL,
                              .sigev_value.sival_ptr = sampling,
                              ._sigev_un._tid = (int)syscall(SYS_gettid) };
    int timer = -1;
    syscall(SYS_timer_create, clock, &event, &timer);
    return timer;
}

static void set_timer(int timer, long first_ns, long interval_ns)
{
    struct itimerspec times = { .it_value.tv_nsec = first_ns, .it_interval.tv_nsec = interval_ns };
    syscall(SYS_timer_settime, timer, 0, &times, NULL);
}

static size_t resident_bytes(void)
{
    char text[128] = "";
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const char *second = read(fd, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    close(fd);
    return second ? strtoull(second, NULL, 10) * (size_t)getpagesize() : 0;
}

static void on_tick(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    if (info->si_value.sival_ptr == &running) {
        take_sample(&running, context);
        set_timer(running_timer, RUNNING_TICK_NS, 0);
    } else {
        size_t bytes = resident_bytes();
        if (bytes > resident_mark_bytes && is_this_threads(&growing)) {
            resident_mark_bytes = bytes;
            take_sample(&growing, context);
        }
    }
    errno = saved_errno;
}

/* A thread that waits may be waiting for one that runs. So it passes the signal on, and stays here,
 * where the signal cannot come to it again. */
static void on_late(int number, siginfo_t *info, void *context)
{
    (void)info;
    if (CALL_RESULT((ucontext_t *)context) == -EINTR) {
        struct trace trace;
        take_trace(&trace, context);
        write_sample(is_joining ? TRACE_JOINING "\n" : TRACE_WAITING "\n", &trace, 0);
        signal_process(getpid(), number);
        for (;;)
            syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
    }
    if (is_this_threads(&running)) {
        running_timer = make_timer(CLOCK_MONOTONIC, &running);
        set_timer(running_timer, RUNNING_TICK_NS, 0);
    }
}

/* Threads and processes. Nothing of a thread's is freed: a process runs one input. */

static void watch_growth(void)
{
    if (growth_bytes)
        set_timer(make_timer(CLOCK_THREAD_CPUTIME_ID, &growing), GROWTH_TICK_NS, GROWTH_TICK_NS);
}

static void begin_process(void)
{
    resident_mark_bytes = resident_bytes() + growth_bytes;
    growing.thread = growing.first.count = 0;
    watch_growth();
}

static void give_thread_a_handler_stack(void)
{
    void *memory =
        mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = HANDLER_STACK_BYTES }, NULL);
}

struct thread_start {
    void *(*routine)(void *);
    void *argument;
};

static void *begin_thread(void *given)
{
    struct thread_start start = *(struct thread_start *)given;
    free(given);
    give_thread_a_handler_stack();
    watch_growth();
    return start.routine(start.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct thread_start){ routine, argument };
    int failure = create(thread, attributes, begin_thread, start);
    if (failure)
        free(start);
    return failure;
}

int pthread_join(pthread_t thread, void **result)
{
    __typeof__(pthread_join) *join = dlsym(RTLD_NEXT, "pthread_join");
    is_joining = true;
    int failure = join(thread, result);
    is_joining = false;
    return failure;
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags,
                   struct sigaction *earlier)
{
    struct sigaction action = { .sa_sigaction = handler,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | flags };
    sigaddset(&action.sa_mask, TICK_SIGNAL);
    sigaddset(&action.sa_mask, TRACE_LATE_SIGNAL);
    sigaction(number, &action, earlier);
}

__attribute__((constructor)) static void install(void)
{
    const char *chosen = getenv(TRACE_FOLDER_VARIABLE);
    const char *growth = getenv(TRACE_GROWTH_VARIABLE);
    if (!chosen || readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
        return;
    snprintf(folder, sizeof folder, "%s", chosen);
    growth_bytes = growth ? strtoull(growth, NULL, 10) : 0;

    /* The first call loads the unwinder, which a handler must not have to do. */
    void *unused;
    backtrace(&unused, 1);
    give_thread_a_handler_stack();
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        handle(fatal_signals[i].number, on_crash, (int)(SA_RESETHAND | SA_NODEFER),
               &fatal_signals[i].earlier);
    handle(TICK_SIGNAL, on_tick, SA_RESTART, NULL);
    handle(TRACE_LATE_SIGNAL, on_late, 0, NULL);
    begin_process();
    pthread_atfork(NULL, NULL, begin_process);
}
