#include "parallel/supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/hash_set.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/wait.h"
#include "protocol/syscall.h"
#include "report/lines.h"
#include "report/terminal.h"
#include "settings/cores.h"

/* An instance that dies is started again after a pause, which doubles with each death in a row.
 * After too many the supervisor gives up. One that has lasted a minute begins its count anew. */
#define INSTANCE_RESTART_MS   250u
#define INSTANCE_MAX_FAILURES 5u
#define INSTANCE_HEALTHY_MS   60000u

/* An instance that has not stopped this long after it was told to is killed. */
#define INSTANCE_STOP_MS 30000u

struct supervisor {
    const struct settings *settings;
    instance_main *run_instance;
    struct instance_process *instances;
    size_t count;
    uint64_t started_ms;
    bool is_stopping;
    uint64_t kill_due_ms;
    int status;
    struct error *err;

    int log_ends[2];
    struct hash_set warnings; /* that have been shown: every instance has the same at the start */

    struct terminal *terminal;
    struct instance_figures *figures;
    bool has_screen;
    uint64_t next_line_ms;
};

static uint64_t elapsed_ms(const struct supervisor *supervisor)
{
    return clock_now_ms() - supervisor->started_ms;
}

static void signal_all(const struct supervisor *supervisor, int number)
{
    for (size_t i = 0; i < supervisor->count; i++)
        signal_process(supervisor->instances[i].id, number);
}

static void stop_all(struct supervisor *supervisor)
{
    if (supervisor->is_stopping)
        return;
    supervisor->is_stopping = true;
    supervisor->kill_due_ms = clock_now_ms() + INSTANCE_STOP_MS;
    signal_all(supervisor, SIGTERM);
    signal_all(supervisor, SIGCONT);
}

static void pass_on_signals(struct supervisor *supervisor)
{
    if (stop_requested())
        stop_all(supervisor);
    if (skip_requested())
        signal_all(supervisor, SIGUSR1);
    skip_clear();
    if (supervisor->is_stopping && clock_now_ms() > supervisor->kill_due_ms)
        signal_all(supervisor, SIGKILL);
}

/* The first error is the one to report. */
static void fail(struct supervisor *supervisor, const struct error *err)
{
    if (supervisor->status != EXIT_FAILURE)
        *supervisor->err = *err;
    supervisor->status = EXIT_FAILURE;
    stop_all(supervisor);
}

static void start_those_due(struct supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor->count && !supervisor->is_stopping; i++) {
        struct instance_process *instance = &supervisor->instances[i];
        struct error err;
        if (!instance->id && !instance->is_done && clock_now_ms() >= instance->restart_due_ms &&
            !instance_start(instance, supervisor->settings, supervisor->run_instance,
                            elapsed_ms(supervisor), supervisor->log_ends[1], &err))
            fail(supervisor, &err);
    }
}

static struct error describe_death(const struct instance_process *instance, int wait_status)
{
    const char *name = instance->figures->name;
    struct error err = instance->exit->error;
    if (instance->exit->has_error)
        return err;
    if (WIFSIGNALED(wait_status))
        error_set(&err, "An instance has died", "%s died of signal %d (%s)", name,
                  WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    else
        error_set(&err, "An instance has died", "%s ended with status %d", name,
                  WEXITSTATUS(wait_status));
    error_remedy(&err, "see whether the system is out of memory, and resume with -i -");
    return err;
}

/* An error before the first run is the user's to mend, and would only come again. */
static void revive(struct supervisor *supervisor, struct instance_process *instance,
                   int wait_status)
{
    struct error err = describe_death(instance, wait_status);
    if (clock_now_ms() - instance->started_ms > INSTANCE_HEALTHY_MS)
        instance->failures_in_a_row = 0;
    if ((instance->exit->has_error && !instance->figures->has_started) ||
        ++instance->failures_in_a_row >= INSTANCE_MAX_FAILURES) {
        fail(supervisor, &err);
        return;
    }
    log_warning("Starting %s again: %s", instance->figures->name, err.cause);
    instance->figures->restarts++;
    instance->restart_due_ms =
        clock_now_ms() + ((uint64_t)INSTANCE_RESTART_MS << (instance->failures_in_a_row - 1));
}

static void attend_to_end(struct supervisor *supervisor, struct instance_process *instance,
                          int wait_status)
{
    int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : EXIT_FAILURE;
    bool was_told = instance->exit->was_told_to_stop;
    instance->id = 0;
    instance->figures->is_running = false;
    if (status == EXIT_CRASH_FOUND && supervisor->status == EXIT_SUCCESS)
        supervisor->status = status;

    if (supervisor->is_stopping || stop_requested()) {
        /* One that was still starting has only been interrupted. */
        if (instance->exit->has_error && (instance->figures->has_started || !was_told))
            fail(supervisor, &instance->exit->error);
    } else if (status == EXIT_FAILURE || was_told) {
        revive(supervisor, instance, wait_status);
    } else {
        instance->is_done = true;
        if (supervisor->settings->stop.after_crash && instance->figures->crashes > 0)
            stop_all(supervisor);
    }
}

/* False once nobody is running or will be. */
static bool attend_to_instances(struct supervisor *supervisor)
{
    /* Any child: as a container's first process, we also inherit the targets' orphans. */
    int wait_status;
    for (pid_t id; (id = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (size_t i = 0; i < supervisor->count; i++)
            if (supervisor->instances[i].id == id)
                attend_to_end(supervisor, &supervisor->instances[i], wait_status);

    for (size_t i = 0; i < supervisor->count; i++)
        if (supervisor->instances[i].id ||
            (!supervisor->instances[i].is_done && !supervisor->is_stopping))
            return true;
    return false;
}

/* A read as large as the pipe takes whole lines only. */
static void relay_warnings(struct supervisor *supervisor)
{
    char lines[(64 << 10) + 1];
    ssize_t size = read(supervisor->log_ends[0], lines, sizeof lines - 1);
    lines[size > 0 ? size : 0] = '\0';
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\n");
        uint64_t hash = hash_bytes(line, strlen(line));
        if (*line && !hash_set_has(&supervisor->warnings, hash))
            log_warning("%s",
                        line + (starts_with(line, WARNING_PREFIX) ? strlen(WARNING_PREFIX) : 0));
        hash_set_add(&supervisor->warnings, hash);
    }
}

static struct supervisor_view view_of(const struct supervisor *supervisor)
{
    return (struct supervisor_view){ supervisor->settings, supervisor->figures, supervisor->count,
                                     elapsed_ms(supervisor) };
}

static void show(struct supervisor *supervisor)
{
    struct supervisor_view view = view_of(supervisor);
    if (supervisor->has_screen) {
        terminal_draw(supervisor->terminal, (struct scene){ supervisor_view_paint, &view });
    } else if (view.elapsed_ms >= supervisor->next_line_ms) {
        supervisor_view_log_status(&view);
        supervisor->next_line_ms = view.elapsed_ms + lines_gap_ms(view.elapsed_ms);
    }
}

static void supervise(struct supervisor *supervisor)
{
    do {
        pass_on_signals(supervisor);
        start_those_due(supervisor);
        await_readable(supervisor->log_ends[0], deadline_after(clock_now_ns(), REPORT_TICK_MS));
        relay_warnings(supervisor);
        show(supervisor);
    } while (attend_to_instances(supervisor));

    relay_warnings(supervisor);
    struct supervisor_view view = view_of(supervisor);
    if (supervisor->has_screen)
        terminal_draw_last(supervisor->terminal, (struct scene){ supervisor_view_paint, &view });
    if (supervisor->figures[0].has_started)
        supervisor_view_log_summary(&view);
}

int supervisor_run(const struct settings *settings, struct terminal *terminal,
                   instance_main *run_instance, struct name_list *folders, struct error *err)
{
    struct supervisor supervisor = { .settings = settings,
                                     .run_instance = run_instance,
                                     .count = settings->sync.jobs,
                                     .started_ms = clock_now_ms(),
                                     .err = err,
                                     .terminal = terminal,
                                     .has_screen = !settings->no_screen && terminal_can_draw(),
                                     .next_line_ms = lines_gap_ms(0) };
    if (pipe2(supervisor.log_ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        error_from_errno(err, "Unable to start a process", "make a pipe");
        return EXIT_FAILURE;
    }
    supervisor.figures = sys_map(supervisor.count * sizeof *supervisor.figures, MAP_SHARED);
    struct instance_exit *exits = sys_map(supervisor.count * sizeof *exits, MAP_SHARED);
    if (!supervisor.figures || !exits)
        memory_run_out();

    supervisor.instances = memory_alloc(supervisor.count, sizeof *supervisor.instances);
    for (unsigned i = 0; i < supervisor.count; i++) {
        supervisor.instances[i] = (struct instance_process){ .number = i,
                                                             .figures = &supervisor.figures[i],
                                                             .exit = &exits[i] };
        char *folder = instance_give_name(&supervisor.instances[i], settings);
        name_list_add(folders, folder);
        free(folder);
        struct error refusal;
        if (!supervisor.is_stopping &&
            !instance_check(&supervisor.instances[i], settings, &refusal))
            fail(&supervisor, &refusal);
    }
    if (supervisor.count > cores_allowed())
        log_warning("There are %zu instances for %u core(s), so each will be slower.",
                    supervisor.count, cores_allowed());
    supervise(&supervisor);

    hash_set_free(&supervisor.warnings);
    free(supervisor.instances);
    return supervisor.status;
}
