#include "parallel/instance.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "campaign/store.h"
#include "corpus/earlier_run.h"
#include "corpus/instances.h"

#define DEFAULT_NAME "core"

char *member_give_name(struct member *member, const struct settings *team)
{
    const char *family_name = team->sync.instance.name;
    char *name = member->figures->name;
    snprintf(name, sizeof member->figures->name, "%s-%02u",
             family_name ? family_name : DEFAULT_NAME, member->number + 1);
    return path_join(team->output, name);
}

/* A member that is new to a resumed campaign starts from the queue of one that is not. NULL if the
 * member has a queue of its own, or if there is none to take. Under AFL_AUTORESUME the seeds and
 * sync do as well, but for a campaign that had no -j, which is nobody's peer. */
static char *find_queue_to_join(const struct settings *settings)
{
    char *own = path_join(settings->output, settings->sync.instance.name);
    char *queue = NULL;
    struct error ignored;
    struct name_list others = { 0 };
    bool is_new = !earlier_run_has_queue(own);
    if (is_new && strcmp(settings->input, "-") == 0)
        instances_find(settings->output, &others, &ignored);
    else if (is_new && settings->auto_resume)
        name_list_add(&others, settings->output);
    for (size_t i = 0; i < others.count && !queue; i++)
        if (earlier_run_has_queue(others.names[i]))
            queue = path_join(others.names[i], "queue");
    name_list_free(&others);
    free(own);
    return queue;
}

/* Returns a string that the settings now point to, to be freed after them. */
static char *tailor(struct settings *settings, const struct member *member, uint64_t elapsed_ms)
{
    struct instance *instance = &settings->sync.instance;
    instance->is_main |= !instance->name;
    instance->name = member->figures->name;
    if (member->number > 0)
        settings_make_secondary(settings);
    settings->seed.value += member->number;
    settings->auto_resume |= member->figures->restarts > 0;

    uint64_t *seconds = &settings->stop.after_seconds;
    if (*seconds > 0)
        *seconds -= MIN(*seconds - 1, elapsed_ms / 1000);

    char *queue = find_queue_to_join(settings);
    if (queue)
        settings->input = queue;
    return queue;
}

bool member_check(const struct member *member, const struct settings *team, struct error *err)
{
    struct settings settings = *team;
    char *queue = tailor(&settings, member, 0);
    bool ok = store_check(&settings, err);
    free(queue);
    return ok;
}

static _Noreturn void serve(const struct member *member, struct settings settings,
                            instance_main *run_instance, uint64_t elapsed_ms)
{
    char *queue = tailor(&settings, member, elapsed_ms);
    struct name_list folders = { 0 };
    struct report *report = report_create(member->figures);
    int status = run_instance(&settings, report, &folders, &member->exit->error);
    member->exit->has_error = status == EXIT_FAILURE;
    member->exit->was_told_to_stop = stop_requested();
    free(queue);
    _exit(status);
}

bool member_start(struct member *member, const struct settings *team, instance_main *run_instance,
                  uint64_t elapsed_ms, int log_fd, struct error *err)
{
    *member->exit = (struct member_exit){ 0 };
    member->started_ms = clock_now_ms();
    pid_t leader = getpid();
    fflush(NULL);
    pid_t id = fork();
    if (id < 0)
        return error_from_errno(err, "Unable to start a process", "start instance %s",
                                member->figures->name);
    if (id > 0) {
        member->id = id;
        member->figures->is_running = true;
        return true;
    }

    /* Should the leader be killed, the member stops as if the user had asked. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != leader)
        _exit(EXIT_SUCCESS);
    log_use_stream(fdopen(log_fd, "w"));
    log_set_quiet(true);
    serve(member, *team, run_instance, elapsed_ms);
}
