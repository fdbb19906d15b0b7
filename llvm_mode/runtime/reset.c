#include "llvm_mode/runtime/reset.h"

#ifdef __x86_64__

#include <linux/audit.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <xmmintrin.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/reset_calls.h"
#include "llvm_mode/runtime/reset_filter.h"
#include "llvm_mode/runtime/reset_frames.h"
#include "llvm_mode/runtime/reset_hooks.h"
#include "llvm_mode/runtime/reset_pages.h"
#include "llvm_mode/runtime/reset_shortcuts.h"
#include "llvm_mode/runtime/reset_standby.h"
#include "llvm_mode/runtime/reset_streams.h"
#include "llvm_mode/runtime/warm_up.h"

/* A worker is replaced after this much processor time, which is under the least RLIMIT_CPU. One
 * that is slow to start gets the second figure times its start and first run instead. */
#define RESET_LIFETIME_MS     500
#define RESET_LIFETIME_STARTS 50

/* The pages written in this many first runs are the program's usual. A worker is replaced when it
 * restores twice as many, or more than the second figure (256 MiB). */
#define RESET_SETTLING_RUNS  256
#define RESET_MAX_KEPT_PAGES 65536

/* A worker that has had threads traps more calls, so it is replaced after this many runs without.
 */
#define RESET_THREADLESS_RUNS 64

/* With hooks, a call that they miss costs a trap. Each run pays for a few. When the unpaid reach
 * the second figure, the run is released and so many workers do without hooks. */
#define UNSEEN_CALLS_PER_RUN 3u
#define UNSEEN_CALLS_UNPAID  1024u
#define HOOKLESS_WORKERS     8

/* The si_code of a SIGSYS that the filter raised. */
#define RAISED_BY_FILTER 1

/* Mapped after the snapshot, so a reset leaves it alone. */
struct worker {
    struct changes changes;
    struct standby standby;
    struct session session;
    struct input_file file;
    const struct snapshot *snapshot;

    void *starting_point[5];
    uint32_t sse_control;
    uint16_t x87_control;

    uint64_t runs;
    bool is_running;
    bool has_hooks;
    bool has_ended_in_hook; /* and not in a trap, which blocks signals */
    unsigned unseen_calls;  /* not yet paid for */
    size_t usual_page_count;
    uint64_t lifetime_ns; /* of processor time */
    uint64_t next_age_check_ns;

    /* Where the run was interrupted, and by which signal unless that was the filter's. */
    ucontext_t *context;
    const siginfo_t *signal;

    struct shortcuts shortcuts;
    struct pages pages;
};

/* For the signal handler, which has no other way to it. */
static struct worker *this_worker;

static bool unwinder_is_loaded;

extern void __msan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));

/* Between runs only. The server starts another worker. */
static _Noreturn void retire(void)
{
    sys_exit(0);
}

static _Noreturn void give_up(const struct session *session, enum obstacle obstacle)
{
    session->channel->response.obstacle = obstacle;
    retire();
}

static _Noreturn void start_run(struct worker *worker)
{
    /* Undoing a greedy run can take longer than the next one is allowed. */
    session_note_time(&worker->session);
    session_start_clock(&worker->session, worker->session.channel->request.set_up_ms * NS_PER_MS);
    size_t size = 0;
    const uint8_t *input = session_input(&worker->session, &size);
    shortcuts_begin_run(&worker->shortcuts, input, size);
    hooks_route(worker->has_hooks ? ROUTE_HANDLER : ROUTE_LIBC);
    worker->is_running = true;
    worker->session.channel->response.reset.had_threads = false;
    _mm_setcsr(worker->sse_control);
    __asm__ volatile("fnclex; fldcw %0" : : "m"(worker->x87_control));
    if (!worker->has_ended_in_hook)
        signals_block(0);
    worker->has_ended_in_hook = false;
    __builtin_longjmp(worker->starting_point, 1);
}

/* The list of written pages only grows, so one greedy run would slow all later ones. */
static bool has_grown_fat(struct worker *worker)
{
    worker->session.progress->kept_bytes = worker->pages.page_count * PAGE_BYTES;
    if (worker->runs <= RESET_SETTLING_RUNS)
        worker->usual_page_count = worker->pages.page_count;
    return worker->pages.page_count > 2 * worker->usual_page_count ||
           worker->pages.page_count > RESET_MAX_KEPT_PAGES;
}

/* The kernel charges a released run with all of its worker's processor time, as RLIMIT_CPU and
 * getrusage show. */
static bool has_grown_old(struct worker *worker)
{
    uint64_t now_ns = worker->session.progress->now_ns;
    if (now_ns < worker->next_age_check_ns)
        return false;
    uint64_t age_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (worker->runs == 1)
        worker->lifetime_ns = MAX(RESET_LIFETIME_MS * NS_PER_MS, RESET_LIFETIME_STARTS * age_ns);
    worker->next_age_check_ns = now_ns + worker->lifetime_ns - age_ns;
    return age_ns >= worker->lifetime_ns;
}

/* Sleeps while the server runs forks, which may change the input file and move shared offsets. */
static void park(struct worker *worker)
{
    _Atomic uint32_t *is_parked = &worker->session.progress->is_parked;
    *is_parked = true;
    signal_process((int)sys_call(SYS_getppid), SIGCHLD);
    while (*is_parked)
        futex_wait(is_parked, true, NS_PER_SECOND);
    descriptors_rewind(&worker->changes.descriptors);
}

static _Noreturn void end_run(struct worker *worker, int exit_code)
{
    const struct session *session = &worker->session;
    worker->is_running = false;
    session->progress->held_stderr.size = 0;
    session_finish_run(session, MODE_RESET, exit_code);
    worker->changes.spares_descriptors = worker->has_hooks && !worker->shortcuts.has_settled;

    /* The run may have wrecked libc, which waiting for a request uses. So restore first. */
    bool distrusts_file = worker->changes.has_changed_files;
    if (!calls_undo(&worker->changes) || !pages_restore(&worker->pages) || has_grown_fat(worker) ||
        has_grown_old(worker) || worker->changes.threads.threadless_runs > RESET_THREADLESS_RUNS)
        retire();
    session_note_upkeep(session);
    for (; !session_await_input(session, MODE_RESET); distrusts_file = true)
        park(worker);
    worker->runs++;
    worker->unseen_calls -= MIN(worker->unseen_calls, UNSEEN_CALLS_PER_RUN);
    session_deliver(session, &worker->file, distrusts_file);
    if (distrusts_file || !worker->changes.spares_descriptors)
        session_rewind_stderr(session, distrusts_file);
    start_run(worker);
}

/* Runs on the trap's stack, so that the program's own is at rest while it is copied. */
static _Noreturn void begin(struct worker *worker)
{
    if (!pages_begin(&worker->pages, worker->snapshot, worker->session.private_fd))
        give_up(&worker->session, OBSTACLE_PROC);
    mappings_begin(&worker->changes.mappings, &worker->pages);
    worker->runs = 1;
    session_note_upkeep(&worker->session);
    start_run(worker);
}

/* On the first standby. */
static void take_over(void)
{
    struct worker *worker = this_worker;
    if (!worker->signal)
        worker->context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
    calls_release(&worker->changes, worker->context);
}

/* On each standby. */
static ucontext_t *become(unsigned index)
{
    struct worker *worker = this_worker;
    ucontext_t *context = threads_become(&worker->changes.threads, index);
    if (worker->signal && index == worker->changes.threads.current)
        signals_repeat(worker->signal, context);
    return context;
}

static void report_release(const struct worker *worker, long call, int signal)
{
    struct reset_report *report = &worker->session.channel->response.reset;
    report->call = (uint32_t)call;
    report->signal = (uint32_t)signal;
    if (unwinder_is_loaded)
        frames_note(report, (uintptr_t)worker->context->uc_mcontext.gregs[REG_RIP]);
}

static _Noreturn void release(struct worker *worker)
{
    worker->is_running = false;
    shortcuts_settle(&worker->shortcuts);
    hooks_route(ROUTE_LIBC);
    input_note_unforked(false);
    standby_hand_over();
}

/* An exit that counts as a crash is released like any other, which writes out its last words. */
static bool ends_well(const struct worker *worker, const struct call *call)
{
    return call->number == SYS_exit_group &&
           !worker->session.channel->request.exit_code_is_crash[call->args[0] & 0xff];
}

/* What is not served here goes to the kernel, or to a trap. */
static bool on_hooked_call(struct call *call)
{
    struct worker *worker = this_worker;
    if (ends_well(worker, call)) {
        worker->has_ended_in_hook = true;
        end_run(worker, (int)call->args[0]);
    }
    return shortcuts_serve(&worker->shortcuts, call) ||
           (calls_is_quick(call) && calls_serve(&worker->changes, call, worker->session.progress));
}

static bool serve_unseen(struct worker *worker, struct call *call)
{
    if (++worker->unseen_calls < UNSEEN_CALLS_UNPAID)
        return call_perform(call);
    worker->session.progress->hookless_workers = HOOKLESS_WORKERS;
    return false;
}

static void on_call(struct worker *worker, const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    struct call call = { .number = info->si_arch == AUDIT_ARCH_X86_64 ? info->si_syscall : -1,
                         .args = { registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                   registers[REG_R10], registers[REG_R8], registers[REG_R9] },
                         .context = context };
    struct threads *threads = &worker->changes.threads;
    if (worker->runs == 0)
        begin(worker);
    if (ends_well(worker, &call) || (call.number == SYS_exit && threads->live_count == 1))
        end_run(worker, (int)call.args[0]);

    /* Serving a call may flush stderr, which is another. */
    ucontext_t *outer_context = worker->context;
    worker->context = context;
    enum route route = hooks_route(worker->has_hooks ? ROUTE_STUB : ROUTE_LIBC);
    shortcuts_yield_to(&worker->shortcuts, &call);
    if (info->si_errno == TRAPPED_AS_UNSEEN
            ? !serve_unseen(worker, &call)
            : !calls_serve(&worker->changes, &call, worker->session.progress)) {
        report_release(worker, call.number, 0);
        release(worker);
    }
    worker->context = outer_context;
    hooks_route(route);
    worker->session.channel->response.reset.had_threads = threads->used_count > 1;
    if (call.must_wait)
        registers[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
    else
        registers[REG_RAX] = call.result;
    threads_end_call(threads, &call);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct worker *worker = this_worker;
    hooks_hide(context);
    if (number == SIGSYS && info->si_code == RAISED_BY_FILTER) {
        on_call(worker, info, context);
    } else if (threads_is_tick(&worker->changes.threads, info)) {
        if (!hooks_were_interrupted(context))
            threads_tick(&worker->changes.threads, context);
    } else if (!worker->is_running) {
        if (info->si_code <= 0)
            retire(); /* it was sent, and will not come again as a fault does */
        signals_stop_catching(number);
    } else if (worker->context) {
        release(worker); /* the call that was being served has a bad pointer */
    } else if (hooks_abandon(context) && info->si_code > 0) {
        hooks_route(ROUTE_HANDLER); /* a bad pointer, for which the kernel has the answer */
    } else {
        worker->context = context;
        worker->signal = info;
        worker->changes.threads.own_signal = number;
        report_release(worker, 0, number);
        release(worker);
    }
}

struct snapshot *reset_prepare(const struct session *session, const struct descriptors *descriptors)
{
    enum obstacle obstacle = __msan_init || __tsan_init  ? OBSTACLE_SANITIZER
                             : !descriptors->is_complete ? OBSTACLE_DESCRIPTORS
                                                         : OBSTACLE_NONE;
    unwinder_is_loaded = session->channel->response.reset.wants_frames;
    if (unwinder_is_loaded)
        frames_prepare();
    if (!obstacle)
        warm_up_for_reset();
    if (!obstacle && !session->channel->response.has_threads)
        hooks_install();
    struct snapshot *snapshot = obstacle ? NULL : snapshot_take(&obstacle);
    session->channel->response.obstacle = obstacle;
    return snapshot;
}

/* The server's frames have changed since the snapshot. Writing to them puts them among the pages
 * that the worker copies for itself. */
static void claim_frames(uintptr_t stack_top)
{
    uintptr_t page = page_floor((uintptr_t)__builtin_frame_address(0));
    for (; page < stack_top; page += PAGE_BYTES)
        __asm__ volatile("orb $0, (%0)" : : "r"(page) : "memory", "cc");
}

static void set_up(struct worker *worker)
{
    struct descriptors *descriptors = &worker->changes.descriptors;
    worker->sse_control = _mm_getcsr();
    __asm__ volatile("fnstcw %0" : "=m"(worker->x87_control));

    /* One write to a huge page would make 512 pages the worker's own. */
    sys_call(SYS_prctl, PR_SET_THP_DISABLE, 1);
    if (!descriptors_guard(descriptors))
        give_up(&worker->session, OBSTACLE_DESCRIPTORS);
    streams_buffer(&worker->session);
    signals_begin(&worker->changes.signals);
    threads_begin(&worker->changes.threads, &worker->standby, &worker->changes.signals);
    shortcuts_begin(&worker->shortcuts, &worker->session, &worker->changes, &worker->file);
    uint32_t *hookless = &worker->session.progress->hookless_workers;
    worker->has_hooks = *hookless == 0 && hooks_set_handler(on_hooked_call);
    *hookless -= *hookless > 0;
    input_note_unforked(true);
    if (!standby_begin(&worker->standby) || !signals_catch(on_signal) ||
        (worker->has_hooks && worker->shortcuts.defers && !filter_trap_unseen(hooks_stubs())) ||
        !filter_install(descriptors))
        give_up(&worker->session, OBSTACLE_SECCOMP);
}

void reset_run(const struct session *session, const struct snapshot *snapshot,
               const struct descriptors *descriptors, const struct input_file *file,
               uintptr_t stack_top)
{
    /* The server's other threads have gone on writing since its snapshot. */
    enum obstacle obstacle = OBSTACLE_NONE;
    if (session->channel->response.has_threads && !(snapshot = snapshot_take(&obstacle)))
        give_up(session, obstacle);

    struct worker *worker = this_worker = sys_map_aside(sizeof *worker, MAP_PRIVATE);
    if (!worker)
        give_up(session, OBSTACLE_MEMORY);
    worker->session = *session;
    worker->file = *file;
    worker->snapshot = snapshot;
    worker->changes.descriptors = *descriptors;
    worker->changes.process_id = sys_call(SYS_getpid);
    worker->standby.take_over = take_over;
    worker->standby.become = become;
    claim_frames(stack_top);
    set_up(worker);

    /* An exit that the filter traps leads to begin, which jumps back here as every run's end does.
     */
    if (__builtin_setjmp(worker->starting_point) == 0)
        __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(0) : "rcx", "r11", "memory");
}

#else

#include "protocol/syscall.h"

struct snapshot *reset_prepare(const struct session *session, const struct descriptors *descriptors)
{
    (void)descriptors;
    session->channel->response.obstacle = OBSTACLE_PLATFORM;
    return NULL;
}

void reset_run(const struct session *session, const struct snapshot *snapshot,
               const struct descriptors *descriptors, const struct input_file *file,
               uintptr_t stack_top)
{
    (void)session, (void)snapshot, (void)descriptors, (void)file, (void)stack_top;
    sys_exit(0);
}

#endif
