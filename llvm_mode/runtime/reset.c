#include "llvm_mode/runtime/reset.h"

#ifdef __x86_64__

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/ucontext.h>
#include <sys/wait.h>
#include <xmmintrin.h>

#include "config.h"
#include "llvm_mode/runtime/reset_calls.h"
#include "llvm_mode/runtime/reset_filter.h"
#include "llvm_mode/runtime/reset_pages.h"

/* The si_code of a SIGSYS that the filter raised. */
#define RAISED_BY_FILTER 1

/* Mapped after the snapshot, so a reset leaves it alone. */
struct worker {
    struct session session;
    struct input_file file;
    const struct snapshot *snapshot;

    void *starting_point[5];
    uint32_t sse_control;
    uint16_t x87_control;

    uint64_t runs;
    size_t usual_page_count;
    struct changes changes;
    struct pages pages;
};

/* For the trap handler, which has no other way to it. */
static struct worker *this_worker;

extern void __msan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));

/* The server then runs the current input, if there is one, in a plain fork. */
static _Noreturn void retire(void)
{
    sys_exit(0);
}

static _Noreturn void give_up(const struct session *session, enum obstacle obstacle)
{
    session->channel->report.obstacle = obstacle;
    retire();
}

static _Noreturn void start_run(struct worker *worker)
{
    /* Undoing a greedy run can take longer than the next one is allowed. */
    session_note_time(&worker->session);
    session_start_clock(&worker->session, 0);
    _mm_setcsr(worker->sse_control);
    __asm__ volatile("fldcw %0" : : "m"(worker->x87_control));
    __builtin_longjmp(worker->starting_point, 1);
}

/* The list of written pages only grows, so one greedy run would slow all later ones. */
static bool has_grown_fat(struct worker *worker)
{
    if (worker->runs <= RESET_SETTLING_RUNS)
        worker->usual_page_count = worker->pages.page_count;
    return worker->pages.page_count > 2 * worker->usual_page_count ||
           worker->pages.page_count > RESET_MAX_KEPT_PAGES;
}

static _Noreturn void end_run(struct worker *worker, int exit_code)
{
    const struct session *session = &worker->session;
    int status = W_EXITCODE(exit_code & 0xff, 0);
    if (session_is_crash(session, status))
        retire();
    session_record(session, (struct ending){ .wait_status = status });

    /* The run may have wrecked libc, which waiting for an order uses. So restore first. */
    bool has_changed_files = worker->changes.has_changed_files;
    if (!calls_undo(&worker->changes) || !pages_restore(&worker->pages) || has_grown_fat(worker) ||
        !session_await_input(session, MODE_RESET))
        retire();
    worker->runs++;
    session_deliver(session, &worker->file, has_changed_files);
    start_run(worker);
}

/* Runs on the trap's stack, so that the program's own is at rest while it is copied. */
static _Noreturn void begin(struct worker *worker)
{
    if (!pages_begin(&worker->pages, worker->snapshot, worker->session.private_fd))
        give_up(&worker->session, OBSTACLE_PROC);
    mappings_begin(&worker->changes.mappings, &worker->pages);
    worker->runs = 1;
    start_run(worker);
}

static void on_trap(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number;
    struct worker *worker = this_worker;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    struct call call = { .number = info->si_syscall,
                         .args = { registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                   registers[REG_R10], registers[REG_R8], registers[REG_R9] } };
    if (info->si_code != RAISED_BY_FILTER)
        retire();
    if (worker->runs == 0)
        begin(worker);
    if (call.number == SYS_exit_group || call.number == SYS_exit)
        end_run(worker, (int)call.args[0]);

    if (!calls_serve(&worker->changes, &call, worker->session.progress->started_ns)) {
        worker->session.channel->report.refused_call = (uint32_t)call.number;
        retire();
    }
    registers[REG_RAX] = call.result;
}

static bool has_other_threads(void)
{
    struct stat tasks = { 0 };
    sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0);
    return tasks.st_nlink > 3;
}

struct snapshot *reset_prepare(const struct session *session, const struct descriptors *descriptors)
{
    enum obstacle obstacle = __msan_init || __tsan_init  ? OBSTACLE_SANITIZER
                             : has_other_threads()       ? OBSTACLE_THREADS
                             : !descriptors->is_complete ? OBSTACLE_DESCRIPTORS
                                                         : OBSTACLE_NONE;
    struct snapshot *snapshot = obstacle ? NULL : snapshot_take(&obstacle);
    session->channel->report.obstacle = obstacle;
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
    if (!signals_begin(&worker->changes.signals, on_trap) || !filter_install(descriptors))
        give_up(&worker->session, OBSTACLE_SECCOMP);
}

void reset_run(const struct session *session, const struct snapshot *snapshot,
               const struct descriptors *descriptors, const struct input_file *file,
               uintptr_t stack_top)
{
    struct worker *worker = this_worker = sys_map(sizeof *worker, MAP_PRIVATE);
    if (!worker)
        give_up(session, OBSTACLE_MEMORY);
    worker->session = *session;
    worker->file = *file;
    worker->snapshot = snapshot;
    worker->changes.descriptors = *descriptors;
    claim_frames(stack_top);
    set_up(worker);

    /* An exit that the filter traps leads to begin, which jumps back here as every run's end does.
     */
    if (__builtin_setjmp(worker->starting_point) == 0)
        __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(0) : "rcx", "r11", "memory");
}

#else

#include "llvm_mode/common/syscall.h"

struct snapshot *reset_prepare(const struct session *session, const struct descriptors *descriptors)
{
    (void)descriptors;
    session->channel->report.obstacle = OBSTACLE_PLATFORM;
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
