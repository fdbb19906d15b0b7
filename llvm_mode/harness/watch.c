#include "llvm_mode/harness/watch.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "llvm_mode/harness/backtrace.h"
#include "llvm_mode/harness/feed.h"
#include "llvm_mode/harness/output.h"
#include "llvm_mode/runtime/harness.h"
#include "llvm_mode/runtime/leaks.h"
#include "protocol/channel.h"
#include "protocol/resident.h"

/* The timer is set again only this often, and so has some time extra. It never fires early, since
 * that would wake a run that hangs in a sleep. */
#define TICK_MS 25

/* A leak check takes milliseconds, and a harness that fills a cache seems to need one after every
 * run. After this many in vain they are made ever more rarely. */
#define PROMPT_LEAK_CHECKS 1000u

#define SIGNAL_STACK_BYTES (256u << 10)

int __asan_report_present(void) __attribute__((weak));
int __sanitizer_acquire_crash_state(void) __attribute__((weak));
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));
void __msan_scoped_disable_interceptor_checks(void) __attribute__((weak));

/* Draws in our hook, unless the harness has one. */
__attribute__((used)) static const char *const print_hook = &__mobfuzz_has_print_hook;

static struct {
    const struct libfuzzer_flags *flags;
    bool is_under_fuzzer;
    pid_t process;
    uint64_t malloc_limit_bytes;
    uint64_t ticked_ms;
    uint64_t suspected_leaks;
    _Atomic bool is_running;
    _Atomic bool is_reporting;
    _Atomic int64_t blocks_gained;
} watch;

static uint64_t bytes_in(int64_t mib)
{
    return mib > 0 && mib < INT32_MAX ? (uint64_t)mib << 20 : UINT64_MAX;
}

/* A report's symbols may take seconds. */
void __mobfuzz_on_print(void)
{
    if (watch.is_under_fuzzer)
        __mobfuzz_stop_clock();
}

/* False if a sanitizer, or another thread, is reporting already and will end the process. */
static bool begin_report(void)
{
    if (atomic_exchange(&watch.is_reporting, true) ||
        (__sanitizer_acquire_crash_state && !__sanitizer_acquire_crash_state()))
        return false;
    watch.is_running = false;
    __mobfuzz_on_print();
    if (__msan_scoped_disable_interceptor_checks)
        __msan_scoped_disable_interceptor_checks();
    return true;
}

#define CALLER               __builtin_return_address(0)
#define SAY(...)             dprintf(output_report_fd, __VA_ARGS__)
#define SAY_ERROR(text, ...) SAY("==%d== ERROR: libFuzzer: " text "\n", getpid(), __VA_ARGS__)

static _Noreturn void leave(int status)
{
    _exit(watch.is_under_fuzzer ? status : libfuzzer_exit_status(watch.flags, status));
}

static _Noreturn void end_report(const char *summary, int status, const void *caller)
{
    backtrace_print(output_report_fd, caller);
    SAY("SUMMARY: libFuzzer: %s\n", summary);
    leave(status);
}

/* clang's libFuzzer always brings a sanitizer, which takes the other signals and exits with 1. */
static void on_deadly_signal(int number)
{
    if (getpid() != watch.process || !begin_report()) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    SAY_ERROR("%s", "deadly signal");
    SAY("INFO: it was signal %d.\n", number);
    bool is_ours = number != SIGSEGV && number != SIGBUS && number != SIGFPE;
    end_report("deadly signal", is_ours ? REPORTED_ERROR : EXIT_FAILURE, CALLER);
}

static void on_alarm(int number)
{
    (void)number;
    if (!watch.is_running || !begin_report())
        return;
    SAY("ALARM: working on the last Unit for %" PRId64 " seconds\n", watch.flags->timeout);
    SAY_ERROR("timeout after %" PRId64 " seconds", watch.flags->timeout);
    end_report("timeout", REPORTED_TIMEOUT, CALLER);
}

static void on_process_exit(void)
{
    if (!watch.is_running || getpid() != watch.process || !begin_report())
        return;
    SAY_ERROR("%s", "fuzz target exited");
    end_report("fuzz target exited", REPORTED_ERROR, CALLER);
}

static void on_malloc(const volatile void *block, size_t size)
{
    (void)block;
    watch.blocks_gained++;
    if (size < watch.malloc_limit_bytes || !watch.is_running || !begin_report())
        return;
    SAY_ERROR("out-of-memory (malloc(%zu))", size);
    SAY("   -malloc_limit_mb sets the limit, or else -rss_limit_mb.\n");
    end_report("out-of-memory", REPORTED_MEMORY, CALLER);
}

static void on_free(const volatile void *block)
{
    (void)block;
    watch.blocks_gained--;
}

static void check_memory(void)
{
    uint64_t used = resident_bytes(watch.process);
    if (used <= bytes_in(watch.flags->rss_limit_mb) || !begin_report())
        return;
    SAY_ERROR("out-of-memory (used: %" PRIu64 "Mb; limit: %" PRId64 "Mb)", used >> 20,
              watch.flags->rss_limit_mb);
    SAY("SUMMARY: libFuzzer: out-of-memory\n");
    leave(REPORTED_MEMORY);
}

static _Noreturn void *limit_memory(void *unused)
{
    (void)unused;
    for (;; usleep(SERVER_TICK_MS * 1000))
        check_memory();
}

static void start_limiting_memory(void)
{
    static sigset_t all, before;
    static pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, limit_memory, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A sanitizer that is told to abort must not seem to be a second fault. */
static void let_abort_kill(void)
{
    signal(SIGABRT, SIG_DFL);
}

/* The structures are static, since MSan does not see this code fill in a local one. */
static void catch_unless_handled(int number, void (*handler)(int))
{
    static struct sigaction action;
    sigaction(number, NULL, &action);
    if (action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART };
    sigaction(number, &action, NULL);
}

static void catch_signals(void)
{
    static const int deadly[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP };
    static char room[SIGNAL_STACK_BYTES];
    static stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){ .ss_sp = room, .ss_size = sizeof room };
        sigaltstack(&stack, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(deadly); i++)
        catch_unless_handled(deadly[i], on_deadly_signal);
    if (watch.flags->timeout > 0)
        catch_unless_handled(SIGALRM, on_alarm);
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(let_abort_kill);
}

void watch_start(const struct libfuzzer_flags *flags, bool is_under_fuzzer)
{
    watch.flags = flags;
    watch.is_under_fuzzer = is_under_fuzzer;
    watch.process = getpid();
    watch.malloc_limit_bytes =
        bytes_in(flags->malloc_limit_mb ? flags->malloc_limit_mb : flags->rss_limit_mb);
    __mobfuzz_harness_watches_leaks = true;
    output_drop((uint64_t)flags->close_fd_mask);
    catch_signals();
    atexit(on_process_exit);
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
    if (!is_under_fuzzer && flags->rss_limit_mb > 0)
        start_limiting_memory();
}

static bool is_tick_due(void)
{
    static struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    bool is_due = now_ms - watch.ticked_ms >= TICK_MS;
    if (is_due)
        watch.ticked_ms = now_ms;
    return is_due;
}

static void set_timer(void)
{
    static struct itimerval timer = { .it_value.tv_usec = 2L * TICK_MS * 1000 };
    timer.it_value.tv_sec = MIN(watch.flags->timeout, INT32_MAX);
    setitimer(ITIMER_REAL, &timer, NULL);
}

static void check_for_leaks(void)
{
    uint64_t count = ++watch.suspected_leaks;
    bool is_late = count > PROMPT_LEAK_CHECKS;
    if (is_late && (count & (count - 1)) != 0)
        return;
    __mobfuzz_on_print();
    if (!__mobfuzz_has_leaked())
        return;
    if (is_late)
        SAY("INFO: the harness keeps memory after most runs, so an earlier input may have "
            "leaked.\n");
    SAY("INFO: to ignore leaks, use -detect_leaks=0.\n");
    leave(REPORTED_LEAK);
}

void watch_await_report(void)
{
    while (watch.is_reporting || (__asan_report_present && __asan_report_present())) {
        __mobfuzz_on_print();
        usleep(SERVER_TICK_MS * 1000);
    }
}

void watch_run(const uint8_t *data, size_t size)
{
    bool is_tick = is_tick_due();
    if (is_tick && watch.flags->timeout > 0)
        set_timer();
    int64_t blocks_before = watch.blocks_gained;
    atomic_store_explicit(&watch.is_running, true, memory_order_release);
    feed_bytes(data, size);
    atomic_store_explicit(&watch.is_running, false, memory_order_release);
    watch_await_report();
    if (watch.blocks_gained > blocks_before && watch.flags->detect_leaks)
        check_for_leaks();

    /* The fuzzer ends a run that takes too much, but forgives what builds up over many. */
    if (is_tick)
        check_memory();
}
