/* libcrashtrace.so: afl-triage preloads this into the program. At a fatal signal it
 * writes the stack, as a sanitizer would, to $MOBFUZZ_CRASH_REPORT with the process id appended. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define MAX_FRAMES          256
#define HANDLER_STACK_BYTES (256u << 10)

/* A fault this near the stack pointer is the stack's own. */
#define OVERFLOW_REACH_BYTES (64u << 10)

/* The handler's frame and the kernel's. */
#define OWN_FRAMES 2

static const struct {
    int number;
    const char *name;
} signals[] = { { SIGSEGV, "SEGV" }, { SIGBUS, "BUS" }, { SIGABRT, "ABRT" },
                { SIGFPE, "FPE" },   { SIGILL, "ILL" }, { SIGTRAP, "TRAP" } };

static char report_prefix[PATH_MAX - 16];
static char program_path[PATH_MAX];

/* 0 on a processor whose registers we do not know. */
#if defined(__x86_64__)
#define STACK_POINTER(context)   ((uintptr_t)(context)->uc_mcontext.gregs[REG_RSP])
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RIP])
#elif defined(__aarch64__)
#define STACK_POINTER(context)   ((uintptr_t)(context)->uc_mcontext.sp)
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.pc)
#else
#define STACK_POINTER(context)   ((void)(context), (uintptr_t)0)
#define PROGRAM_COUNTER(context) ((void)(context), (uintptr_t)0)
#endif

static bool is_overflow(const siginfo_t *info, const ucontext_t *context)
{
    uintptr_t stack_pointer = STACK_POINTER(context);
    uintptr_t distance = (uintptr_t)info->si_addr - stack_pointer + OVERFLOW_REACH_BYTES;
    return info->si_signo == SIGSEGV && info->si_code > 0 && stack_pointer &&
           distance < 2 * OVERFLOW_REACH_BYTES;
}

/* After a call through a bad pointer there is no code to unwind from, so step back into the call.
 */
static void leave_wild_call(const siginfo_t *info, ucontext_t *context)
{
#if defined(__x86_64__)
    greg_t *registers = context->uc_mcontext.gregs;
    if (info->si_signo == SIGSEGV && (greg_t)info->si_addr == registers[REG_RIP]) {
        registers[REG_RIP] = *(const greg_t *)registers[REG_RSP] - 1;
        registers[REG_RSP] += sizeof(greg_t);
    }
#else
    (void)info, (void)context;
#endif
}

/* Not dprintf, which allocates, and the heap may be what is broken. */
static bool write_text(int fd, const char *text)
{
    return write(fd, text, strlen(text)) > 0;
}

static void write_frame(int fd, int number, void *address)
{
    struct link_map *object = NULL;
    Dl_info unused;
    dladdr1(address, &unused, (void **)&object, RTLD_DL_LINKMAP);
    const char *module = !object ? "?" : *object->l_name ? object->l_name : program_path;
    char line[PATH_MAX + 64];
    snprintf(line, sizeof line, "    #%d %p (%s+%#zx)\n", number, address, module,
             (size_t)address - (object ? object->l_addr : 0));
    write_text(fd, line);
}

/* The kind and the place are written first, as unwinding a broken stack may crash. */
static void on_crash(int number, siginfo_t *info, void *context)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s.%d", report_prefix, (int)getpid());
    int fd = open(text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (signals[i].number == number)
            snprintf(text, sizeof text, "SUMMARY: MobFuzz: %s\n",
                     is_overflow(info, context) ? "stack-overflow" : signals[i].name);
    if (write_text(fd, text)) {
        leave_wild_call(info, context);
        write_frame(fd, 0, (void *)PROGRAM_COUNTER((ucontext_t *)context));
        void *frames[MAX_FRAMES];
        int count = backtrace(frames, MAX_FRAMES);
        /* A return address may belong to the line after the call. */
        for (int i = OWN_FRAMES + 1; i < count; i++)
            write_frame(fd, i - OWN_FRAMES, (char *)frames[i] - 1);
    }
    raise(number);
}

/* Never freed: a process runs one input. */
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

__attribute__((constructor)) static void install(void)
{
    const char *prefix = getenv("MOBFUZZ_CRASH_REPORT");
    if (!prefix || readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
        return;
    snprintf(report_prefix, sizeof report_prefix, "%s", prefix);

    /* The first call loads the unwinder, which a handler must not have to do. */
    void *unused;
    backtrace(&unused, 1);
    give_thread_a_handler_stack();
    struct sigaction action = { .sa_sigaction = on_crash,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER };
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i].number, &action, NULL);
}
