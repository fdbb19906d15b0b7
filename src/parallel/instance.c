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
#include "settings/command_line.h"

#define DEFAULT_NAME "core"

char *instance_give_name(struct instance_process *instance, const struct settings *common)
{
    const char *prefix = common->sync.instance.name;
    char *name = instance->figures->name;
    snprintf(name, sizeof instance->figures->name, "%s-%02u", prefix ? prefix : DEFAULT_NAME,
             instance->number + 1);
    return path_join(common->output, name);
}

/* An instance that is new to a resumed campaign starts from the queue of one that is not. NULL if
 * the instance has a queue of its own, or if there is none to take. Under AFL_AUTORESUME the seeds
 * and sync do as well, but for a campaign that had no -j, which is nobody's peer. */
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
static char *tailor(struct settings *settings, const struct instance_process *instance,
                    uint64_t elapsed_ms)
{
    settings->sync.instance.is_main |= !settings->sync.instance.name;
    settings->sync.instance.name = instance->figures->name;
    if (instance->number > 0)
        settings_make_secondary(settings);
    settings->seed.value += instance->number;
    settings->auto_resume |= instance->figures->restarts > 0;

    uint64_t *seconds = &settings->stop.after_seconds;
    if (*seconds > 0)
        *seconds -= MIN(*seconds - 1, elapsed_ms / 1000);

    char *queue = find_queue_to_join(settings);
    if (queue)
        settings->input = queue;
    return queue;
}

bool instance_check(const struct instance_process *instance, const struct settings *common,
                    struct error *err)
{
    struct settings settings = *common;
    char *queue = tailor(&settings, instance, 0);
    bool ok = store_check(&settings, err);
    free(queue);
    return ok;
}

static _Noreturn void serve(const struct instance_process *instance, struct settings settings,
                            instance_main *run_instance, uint64_t elapsed_ms)
{
    char *queue = tailor(&settings, instance, elapsed_ms);
    struct name_list folders = { 0 };
    struct report *report = report_create(instance->figures);
    int status = run_instance(&settings, report, &folders, &instance->exit->error);
    instance->exit->has_error = status == EXIT_FAILURE;
    instance->exit->was_told_to_stop = stop_requested();
    free(queue);
    _exit(status);
}

bool instance_start(struct instance_process *instance, const struct settings *common,
                    instance_main *run_instance, uint64_t elapsed_ms, int log_fd, struct error *err)
{
    *instance->exit = (struct instance_exit){ 0 };
    instance->started_ms = clock_now_ms();
    pid_t supervisor = getpid();
    fflush(NULL);
    pid_t id = fork();
    if (id < 0)
        return error_from_errno(err, "Unable to start a process", "start instance %s",
                                instance->figures->name);
    if (id > 0) {
        instance->id = id;
        instance->figures->is_running = true;
        return true;
    }

    /* Should the supervisor be killed, the instance stops as if the user had asked. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != supervisor)
        _exit(EXIT_SUCCESS);
    log_use_stream(fdopen(log_fd, "w"));
    log_set_quiet(true);
    serve(instance, *common, run_instance, elapsed_ms);
}
