#include "executor/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "protocol/afl.h"
#include "protocol/network_guard.h"
#include "protocol/syscall.h"

/* What our runtime maps beside the channel: the input buffer, output buffers and reset's tables. */
#define RUNTIME_BYTES (4u << 20)

struct launch {
    const struct target *target;
    char **variables;
    int control_fd; /* the target's ends of the pipes, or -1 */
    int status_fd;
    int stderr_fd;
    int exec_error;
};

static void set_limit(int resource, rlim_t soft, rlim_t hard)
{
    struct rlimit limit = { 0 };
    getrlimit(resource, &limit);
    limit = (struct rlimit){ MIN(soft, limit.rlim_max), MIN(hard, limit.rlim_max) };
    setrlimit(resource, &limit);
}

static void set_limits(const struct target *target)
{
    const struct target_config *config = &target->config;

    /* A limit of 1 is too small for a file, and the only one that stops a pipe's handler. It is
     * refused to a user whose hard limit is 0, and a socket heeds none: host.c warns of both.
     * Not being dumpable would stop them all, but reset and the leak checker could not work. */
    if (!config->allow_core_dumps)
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });

    if (config->stack_limit_bytes)
        set_limit(RLIMIT_STACK, config->stack_limit_bytes, RLIM_INFINITY);

    /* -m is for the program, so what it shares with us comes on top. Our runtime raises the soft
     * limit to the hard one. */
    uint64_t bytes = config->memory_limit_bytes;
    if (bytes && target->program.translator_path)
        bytes += 2 * (uint64_t)TRANSLATOR_ARENA_BYTES + RUNTIME_BYTES;
    if (bytes)
        set_limit(RLIMIT_AS, bytes + MAP_MAX_EDGES, bytes + sizeof(struct channel) + RUNTIME_BYTES);
}

static void hand_over(int fd, int as)
{
    if (fd == as)
        fcntl(fd, F_SETFD, 0);
    else if (fd >= 0)
        dup2(fd, as);
}

static void set_descriptors(const struct launch *launch)
{
    const struct target *target = launch->target;
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    int stdin_fd = target->place.file.stdin_fd;
    if (!target->config.input_is_external)
        hand_over(stdin_fd >= 0 ? stdin_fd : null_fd, STDIN_FILENO);
    if (!target->config.show_output) {
        hand_over(null_fd, STDOUT_FILENO);
        hand_over(null_fd, STDERR_FILENO);
    }
    hand_over(launch->stderr_fd, STDERR_FILENO);
    hand_over(launch->control_fd, AFL_CONTROL_FD);
    hand_over(launch->status_fd, AFL_STATUS_FD);
    hand_over(target->memory.channel_fd, target->memory.channel_fd);
}

/* Shares our memory until the exec, so that a large queue does not slow the start. */
__attribute__((no_sanitize("address"))) static int become_target(void *argument)
{
    struct launch *launch = argument;
    const struct target *target = launch->target;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    set_limits(target);
    set_descriptors(launch);
    if (target->config.input_kind != INPUT_FILE)
        network_guard(target->config.input_kind); /* the runtime tells of a refusal */

    /* Signals that we ignore would stay ignored. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    signal(SIGTSTP, SIG_DFL);

    /* Fixed addresses make runs repeat in programs that hash or sort pointers. Containers refuse
     * them, so nothing of ours may rely on them. */
    personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);

    const struct program *program = &target->program;
    execve(program->qemu_path ? program->qemu_path : program->path, target->arguments.items,
           launch->variables);
    launch->exec_error = errno;
    return 127;
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

static bool explain_failed_start(const struct target *target, int number, struct error *err)
{
    errno = number;
    error_from_errno(err, "Unable to execute the target", "start %s", target->program.path);
    if (number == ENOEXEC)
        error_remedy(err, "name a program for this machine, or a script that starts with #!");
    if (number == ENOENT)
        error_remedy(err, "install the interpreter or dynamic loader that the file names");
    return false;
}

bool process_start(struct process *process, const struct target *target, bool as_server,
                   int stderr_fd, struct error *err)
{
    int control[2] = { -1, -1 };
    int status[2] = { -1, -1 };
    bool has_pipes = as_server && pipe2(control, O_CLOEXEC) == 0 && pipe2(status, O_CLOEXEC) == 0;
    struct launch launch = {
        .target = target,
        .variables = (as_server ? target->server_variables : target->single_run_variables).items,
        .control_fd = control[0],
        .status_fd = status[1],
        .stderr_fd = stderr_fd ? stderr_fd : -1,
    };
    target->memory.channel->response.attached = false;

    alignas(16) char stack[64 << 10];
    pid_t id = has_pipes == as_server ? clone(become_target, stack + sizeof stack,
                                              CLONE_VM | CLONE_VFORK | SIGCHLD, &launch)
                                      : -1;
    int failure = id < 0 ? errno : launch.exec_error;
    close_if_open(control[0]);
    close_if_open(status[1]);
    if (id < 0) {
        close_if_open(control[1]);
        close_if_open(status[0]);
        return explain_failed_start(target, failure, err);
    }
    target->reaper.leftovers->tree.session = id;
    *process = (struct process){ .id = id,
                                 .tree = &target->reaper.leftovers->tree,
                                 .end_fd = (int)syscall(SYS_pidfd_open, id, 0),
                                 .control_fd = control[1],
                                 .status_fd = status[0] };
    if (failure)
        process_end(process);
    return !failure || explain_failed_start(target, failure, err);
}

/* Leaves it unreaped, so that its id stays ours. */
static bool has_ended(const struct process *process)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

bool process_await_end(const struct process *process, uint64_t deadline_ns)
{
    if (process->end_fd >= 0)
        return await_readable(process->end_fd, deadline_ns);
    while (!has_ended(process)) {
        if (stop_requested() || clock_now_ns() >= deadline_ns)
            return false;
        usleep(1000);
    }
    return true;
}

int process_end(struct process *process)
{
    if (!process->id)
        return 0;
    signal_group(process->id, SIGKILL);
    process->tree->session = 0;
    int status = 0;
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    close_if_open(process->end_fd);
    close_if_open(process->control_fd);
    close_if_open(process->status_fd);
    *process = (struct process){ 0 };
    return status;
}
