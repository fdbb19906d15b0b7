#include "base/stop.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t wants_stop;
static volatile sig_atomic_t wants_skip;
static bool is_postponed;

static void on_signal(int number)
{
    if (number == SIGUSR1)
        wants_skip = 1;
    else
        wants_stop = 1;
}

void stop_catch_signals(void)
{
    struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
    struct sigaction at_hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    if (sigaction(SIGHUP, NULL, &at_hangup) == 0 && at_hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* If whoever started us ignores this, the kernel would throw away our children's statuses. */
    signal(SIGCHLD, SIG_DFL);
}

bool stop_requested(void)
{
    return wants_stop && !is_postponed;
}

void stop_postpone(bool postponed)
{
    is_postponed = postponed;
}

bool skip_requested(void)
{
    return wants_skip;
}

void skip_clear(void)
{
    wants_skip = 0;
}
