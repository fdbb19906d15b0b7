#include "llvm_mode/runtime/server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/runtime/carry_over.h"
#include "llvm_mode/runtime/descriptors.h"
#include "llvm_mode/runtime/reset.h"
#include "protocol/afl.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

/* A worker costs about as much as this many forks. After one that ran fewer inputs, the server
 * uses plain forks for a while, which doubles up to the second figure. */
#define RESET_WORTHWHILE_RUNS 4
#define RESET_MAX_REST_RUNS   64u

struct server {
    const struct session *session;
    long parent;
    long leader; /* the process that the fuzzer started, which may be a wrapper */
    bool is_harness;
    uint64_t resident_limit_bytes; /* of a child, with what it inherits */
    struct descriptors descriptors;
    struct snapshot *snapshot;
    int parked_worker; /* keeps its place while forks are run; or 0 */

    /* Inputs to run in plain forks before the next worker, and how many to add when that one
     * fails at once too. */
    unsigned forks_owed;
    unsigned next_debt;

    uint64_t programs_mask;
    struct sigaction programs_child_action;
};

static const uint64_t child_signal = UINT64_C(1) << (SIGCHLD - 1);
static const uint64_t all_signals = UINT64_MAX;

/* The program's handlers and timers are still there, and must not act on the server. */
static void take_over_signals(struct server *server)
{
    static const struct sigaction default_action = { .sa_handler = SIG_DFL };
    sigaction(SIGCHLD, &default_action, &server->programs_child_action);
    sys_call(SYS_rt_sigprocmask, SIG_BLOCK, &all_signals, &server->programs_mask, 8);

    /* From now on the server watches the fuzzer itself, so that it can end its child first. */
    server->parent = sys_call(SYS_getppid);
    server->leader = sys_call(SYS_getsid, 0);
    sys_call(SYS_prctl, PR_SET_PDEATHSIG, 0);
}

static void become_child(const struct server *server)
{
    sys_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    sys_call(SYS_setpgid, 0, 0);
    session_fault_in_maps(server->session);
    if (server->programs_child_action.sa_handler != SIG_DFL)
        sigaction(SIGCHLD, &server->programs_child_action, NULL);
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &server->programs_mask, NULL, 8);
}

static void quit_if_unwanted(const struct server *server, int child)
{
    const struct request *request = &server->session->channel->request;
    bool is_orphan =
        sys_call(SYS_getppid) != server->parent || sys_call(SYS_getsid, server->leader) == -ESRCH;
    if (!is_orphan && request->mode != MODE_QUIT)
        return;
    signal_group(child, SIGKILL);
    if (signal_process(child, SIGKILL))
        sys_call(SYS_wait4, child, NULL, 0, NULL);
    sys_exit(0);
}

/* Waits for at most the timeout. Leaves the child unreaped, so that its id stays ours. */
static bool has_ended(int child, uint64_t timeout_ns)
{
    struct timespec timeout = timespec_from_ns(timeout_ns);
    sys_call(SYS_rt_sigtimedwait, &child_signal, NULL, &timeout, 8);
    siginfo_t info = { 0 };
    return sys_call(SYS_waitid, P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT, NULL) < 0 ||
           info.si_pid != 0;
}

enum watch_end { CHILD_ENDED, CHILD_PARKED, CHILD_LATE, CHILD_GREEDY };

static bool is_greedy(const struct server *server, int child, enum request_mode mode)
{
    uint64_t kept_bytes = mode == MODE_RESET ? server->session->progress->kept_bytes : 0;
    return server->resident_limit_bytes &&
           resident_bytes(child) > server->resident_limit_bytes + kept_bytes;
}

/* False if the run with this deadline has ended meanwhile. */
static bool condemn(struct progress *progress, uint64_t deadline_ns)
{
    return atomic_compare_exchange_strong(&progress->deadline_ns, &deadline_ns, DEADLINE_CONDEMNED);
}

static enum watch_end watch(const struct server *server, int child, enum request_mode mode)
{
    const struct session *session = server->session;
    struct progress *progress = session->progress;
    uint64_t nap_ns = SERVER_TICK_MS * NS_PER_MS;
    uint64_t last_look_ns = session_clock_ns(session);
    uint64_t reprieve_ns = 0;
    while (!has_ended(child, nap_ns)) {
        quit_if_unwanted(server, child);
        if (mode == MODE_RESET && progress->is_parked)
            return CHILD_PARKED;
        uint64_t now_ns = session_clock_ns(session);

        /* The server was suspended, so the child probably was too, and gets its time again. */
        if (now_ns - last_look_ns > SERVER_SUSPENDED_MS * NS_PER_MS)
            reprieve_ns = now_ns + session->channel->request.timeout_ns;
        last_look_ns = now_ns;

        uint64_t deadline_ns = progress->deadline_ns;
        uint64_t due_ns = deadline_ns ? MAX(deadline_ns, reprieve_ns) : UINT64_MAX;
        bool is_late = now_ns >= due_ns;
        if ((is_late || is_greedy(server, child, mode)) && condemn(progress, deadline_ns))
            return is_late ? CHILD_LATE : CHILD_GREEDY;
        nap_ns = is_late ? 0 : MIN(SERVER_TICK_MS * NS_PER_MS, due_ns - now_ns);
    }
    return CHILD_ENDED;
}

/* Ends the child with everything that it started. Returns its wait status. */
static int reap(const struct server *server, int child, enum watch_end end)
{
    int kill_signal = server->session->channel->request.kill_signal;
    if (end == CHILD_LATE && kill_signal && signal_process(child, kill_signal))
        has_ended(child, KILL_GRACE_MS * NS_PER_MS);
    if (end != CHILD_ENDED)
        signal_process(child, SIGKILL);
    signal_group(child, SIGKILL);
    server->session->channel->response.is_log_full =
        server->session->stderr_is_log && has_reached_file_limit(child, STDERR_FILENO);
    int status = 0;
    sys_call(SYS_wait4, child, &status, 0, NULL);
    return status;
}

/* A worker that ends young costs more than it saved, so each one in a row buys a longer rest. */
static void rest_after_worker(struct server *server, uint64_t workers_runs)
{
    if (workers_runs >= RESET_WORTHWHILE_RUNS)
        server->next_debt = 0;
    server->forks_owed = server->next_debt;
    server->next_debt = MIN(2 * server->next_debt + 1, RESET_MAX_REST_RUNS);
}

/* A run that was under way is recorded as it ended, and is not made again: it may have left files
 * behind, and may have died by chance. */
static void supervise(struct server *server, int child, enum request_mode mode)
{
    const struct session *session = server->session;
    struct progress *progress = session->progress;
    enum watch_end end = watch(server, child, mode);
    if (end == CHILD_PARKED) {
        server->parked_worker = child;
        return;
    }
    int status = reap(server, child, end);
    held_stderr_write(&progress->held_stderr);
    uint64_t earlier_runs = progress->runs[mode];
    bool was_running = progress->started_ns != 0;

    /* The one exception: a harness may have leaked its memory in earlier runs. */
    bool is_blameless = mode == MODE_PERSISTENT && end == CHILD_GREEDY && earlier_runs > 0;
    if (was_running && !is_blameless)
        session_record(session, mode,
                       (struct record){ .wait_status = status,
                                        .timed_out = end == CHILD_LATE,
                                        .out_of_memory = end == CHILD_GREEDY });
    else
        session_clear_maps(session);
    if (!was_running && end == CHILD_ENDED && status_is_crash(&session->channel->request, status))
        session->channel->response.idle_status = status;
    if (mode == MODE_RESET) {
        rest_after_worker(server, earlier_runs);
        session_note_upkeep(session);
    }
    session_note_time(session);
}

static void wake_worker(struct server *server)
{
    struct progress *progress = server->session->progress;
    int worker = server->parked_worker;
    server->parked_worker = 0;
    progress->is_parked = false;
    futex_wake(&progress->is_parked);
    supervise(server, worker, MODE_RESET);
}

/* A harness and a worker start the clock again when they are set up. Until then a worker has not
 * touched its input, so its end is no run's. */
static void start_childs_clock(const struct server *server, enum request_mode mode)
{
    struct progress *progress = server->session->progress;
    bool must_set_up = server->is_harness || mode == MODE_RESET;
    uint32_t early_ms = server->session->channel->request.set_up_ms;
    session_start_clock(server->session,
                        MAX(early_ms, must_set_up ? HARNESS_SETUP_MS : 0) * NS_PER_MS);
    progress->runs[mode] = 0;
    if (mode == MODE_RESET) {
        progress->started_ns = 0;
        progress->kept_bytes = 0;
        progress->is_parked = false;
    }
}

static enum request_mode choose_mode(struct server *server)
{
    struct channel *channel = server->session->channel;
    if (channel->request.mode != MODE_RESET)
        return channel->request.mode;
    if (server->forks_owed > 0) {
        server->forks_owed--;
        return MODE_FORK;
    }
    if (!server->snapshot && !channel->response.obstacle)
        server->snapshot = reset_prepare(server->session, &server->descriptors);
    session_note_time(server->session);
    return server->snapshot && !channel->response.obstacle ? MODE_RESET : MODE_FORK;
}

enum request_mode server_run(const struct session *session, struct input_file *file,
                             uintptr_t stack_top)
{
    struct server server = {
        .session = session,
        .is_harness = getenv(AFL_PERSISTENT_VARIABLE) != NULL,
    };
    uint64_t allowance = session->channel->request.resident_limit_bytes;
    if (allowance)
        server.resident_limit_bytes = allowance + resident_bytes((int)sys_call(SYS_getpid));
    descriptors_list(&server.descriptors, &session->channel->request, session->private_fd);
    take_over_signals(&server);
    session->channel->response.has_threads = has_several_threads((int)sys_call(SYS_getpid));

    for (;;) {
        while (!session_has_input(session)) {
            quit_if_unwanted(&server, 0);
            session_await_request(session, SERVER_IDLE_MS * NS_PER_MS);
        }
        enum request_mode mode = choose_mode(&server);
        if (mode == MODE_QUIT)
            sys_exit(0);
        if (mode == MODE_RESET && server.parked_worker) {
            wake_worker(&server);
            continue;
        }
        session_deliver(session, file, true);
        session_rewind_stderr(session, true);
        descriptors_rewind(&server.descriptors);
        start_childs_clock(&server, mode);

        int child = carry_over_fork();
        if (child < 0)
            sys_exit(1);
        if (child > 0) {
            supervise(&server, child, mode);
            continue;
        }
        become_child(&server);
        if (mode == MODE_RESET)
            reset_run(session, server.snapshot, &server.descriptors, file, stack_top);
        return mode;
    }
}
