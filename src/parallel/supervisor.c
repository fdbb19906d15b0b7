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
#include "parallel/instance.h"
#include "protocol/syscall.h"
#include "report/lines.h"
#include "report/terminal.h"
#include "settings/cores.h"

/* A member that dies is started again after a pause, which doubles with each death in a row. After
 * too many the team gives up. One that has lasted a minute begins its count anew. */
#define MEMBER_RESTART_MS   250u
#define MEMBER_MAX_FAILURES 5u
#define MEMBER_HEALTHY_MS   60000u

/* A member that has not stopped this long after it was told to is killed. */
#define MEMBER_STOP_MS 30000u

struct team {
    const struct settings *settings;
    instance_main *run_instance;
    struct member *members;
    size_t count;
    uint64_t started_ms;
    bool is_stopping;
    uint64_t kill_due_ms;
    int status;
    struct error *err;

    int log_ends[2];
    struct hash_set warnings; /* that have been shown: every member has the same at the start */

    struct terminal *terminal;
    struct member_figures *figures;
    bool has_screen;
    uint64_t next_line_ms;
};

static uint64_t elapsed_ms(const struct team *team)
{
    return clock_now_ms() - team->started_ms;
}

static void signal_all(const struct team *team, int number)
{
    for (size_t i = 0; i < team->count; i++)
        signal_process(team->members[i].id, number);
}

static void stop_all(struct team *team)
{
    if (team->is_stopping)
        return;
    team->is_stopping = true;
    team->kill_due_ms = clock_now_ms() + MEMBER_STOP_MS;
    signal_all(team, SIGTERM);
    signal_all(team, SIGCONT);
}

static void pass_on_signals(struct team *team)
{
    if (stop_requested())
        stop_all(team);
    if (skip_requested())
        signal_all(team, SIGUSR1);
    skip_clear();
    if (team->is_stopping && clock_now_ms() > team->kill_due_ms)
        signal_all(team, SIGKILL);
}

/* The first error is the one to report. */
static void fail(struct team *team, const struct error *err)
{
    if (team->status != EXIT_FAILURE)
        *team->err = *err;
    team->status = EXIT_FAILURE;
    stop_all(team);
}

static void start_those_due(struct team *team)
{
    for (size_t i = 0; i < team->count && !team->is_stopping; i++) {
        struct member *member = &team->members[i];
        struct error err;
        if (!member->id && !member->is_done && clock_now_ms() >= member->restart_due_ms &&
            !member_start(member, team->settings, team->run_instance, elapsed_ms(team),
                          team->log_ends[1], &err))
            fail(team, &err);
    }
}

static struct error describe_death(const struct member *member, int wait_status)
{
    const char *name = member->figures->name;
    struct error err = member->exit->error;
    if (member->exit->has_error)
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
static void revive(struct team *team, struct member *member, int wait_status)
{
    struct error err = describe_death(member, wait_status);
    if (clock_now_ms() - member->started_ms > MEMBER_HEALTHY_MS)
        member->failures_in_a_row = 0;
    if ((member->exit->has_error && !member->figures->has_started) ||
        ++member->failures_in_a_row >= MEMBER_MAX_FAILURES) {
        fail(team, &err);
        return;
    }
    log_warning("Starting %s again: %s", member->figures->name, err.cause);
    member->figures->restarts++;
    member->restart_due_ms =
        clock_now_ms() + ((uint64_t)MEMBER_RESTART_MS << (member->failures_in_a_row - 1));
}

static void attend_to_end(struct team *team, struct member *member, int wait_status)
{
    int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : EXIT_FAILURE;
    bool was_told = member->exit->was_told_to_stop;
    member->id = 0;
    member->figures->is_running = false;
    if (status == EXIT_CRASH_FOUND && team->status == EXIT_SUCCESS)
        team->status = status;

    if (team->is_stopping || stop_requested()) {
        /* One that was still starting has only been interrupted. */
        if (member->exit->has_error && (member->figures->has_started || !was_told))
            fail(team, &member->exit->error);
    } else if (status == EXIT_FAILURE || was_told) {
        revive(team, member, wait_status);
    } else {
        member->is_done = true;
        if (team->settings->stop.after_crash && member->figures->crashes > 0)
            stop_all(team);
    }
}

/* False once nobody is running or will be. */
static bool attend_to_members(struct team *team)
{
    /* Any child: as a container's first process, we also inherit the targets' orphans. */
    int wait_status;
    for (pid_t id; (id = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (size_t i = 0; i < team->count; i++)
            if (team->members[i].id == id)
                attend_to_end(team, &team->members[i], wait_status);

    for (size_t i = 0; i < team->count; i++)
        if (team->members[i].id || (!team->members[i].is_done && !team->is_stopping))
            return true;
    return false;
}

/* A read as large as the pipe takes whole lines only. */
static void relay_warnings(struct team *team)
{
    char lines[(64 << 10) + 1];
    ssize_t size = read(team->log_ends[0], lines, sizeof lines - 1);
    lines[size > 0 ? size : 0] = '\0';
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\n");
        uint64_t hash = hash_bytes(line, strlen(line));
        if (*line && !hash_set_has(&team->warnings, hash))
            log_warning("%s",
                        line + (starts_with(line, WARNING_PREFIX) ? strlen(WARNING_PREFIX) : 0));
        hash_set_add(&team->warnings, hash);
    }
}

static struct team_view view_of(const struct team *team)
{
    return (struct team_view){ team->settings, team->figures, team->count, elapsed_ms(team) };
}

static void show(struct team *team)
{
    struct team_view view = view_of(team);
    if (team->has_screen) {
        terminal_draw(team->terminal, (struct scene){ team_view_paint, &view });
    } else if (view.elapsed_ms >= team->next_line_ms) {
        team_view_log_status(&view);
        team->next_line_ms = view.elapsed_ms + lines_gap_ms(view.elapsed_ms);
    }
}

static void lead(struct team *team)
{
    do {
        pass_on_signals(team);
        start_those_due(team);
        await_readable(team->log_ends[0], deadline_after(clock_now_ns(), REPORT_TICK_MS));
        relay_warnings(team);
        show(team);
    } while (attend_to_members(team));

    relay_warnings(team);
    struct team_view view = view_of(team);
    if (team->has_screen)
        terminal_draw_last(team->terminal, (struct scene){ team_view_paint, &view });
    if (team->figures[0].has_started)
        team_view_log_summary(&view);
}

int team_run(const struct settings *settings, struct terminal *terminal,
             instance_main *run_instance, struct name_list *folders, struct error *err)
{
    struct team team = { .settings = settings,
                         .run_instance = run_instance,
                         .count = settings->sync.jobs,
                         .started_ms = clock_now_ms(),
                         .err = err,
                         .terminal = terminal,
                         .has_screen = !settings->no_screen && terminal_can_draw(),
                         .next_line_ms = lines_gap_ms(0) };
    if (pipe2(team.log_ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        error_from_errno(err, "Unable to start a process", "make a pipe");
        return EXIT_FAILURE;
    }
    team.figures = sys_map(team.count * sizeof *team.figures, MAP_SHARED);
    struct member_exit *exits = sys_map(team.count * sizeof *exits, MAP_SHARED);
    if (!team.figures || !exits)
        memory_run_out();

    team.members = memory_alloc(team.count, sizeof *team.members);
    for (unsigned i = 0; i < team.count; i++) {
        team.members[i] =
            (struct member){ .number = i, .figures = &team.figures[i], .exit = &exits[i] };
        char *folder = member_give_name(&team.members[i], settings);
        name_list_add(folders, folder);
        free(folder);
        struct error refusal;
        if (!team.is_stopping && !member_check(&team.members[i], settings, &refusal))
            fail(&team, &refusal);
    }
    if (team.count > cores_allowed())
        log_warning("There are %zu instances for %u core(s), so each will be slower.", team.count,
                    cores_allowed());
    lead(&team);

    hash_set_free(&team.warnings);
    free(team.members);
    return team.status;
}
