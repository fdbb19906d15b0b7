#include "llvm_mode/runtime/reset_timers.h"

#ifdef __x86_64__

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>

#include "base/numbers.h"
#include "protocol/nanoseconds.h"

/* A century, which keeps every sum within 64 bits. */
#define LONGEST_SECONDS (100L * 365 * 24 * 3600)

#define NS_PER_CLOCK_TICK (10 * NS_PER_MS)

/* What a program says of a timer. */
struct setting {
    uint64_t value_ns;
    uint64_t interval_ns;
};

static struct timeval timeval_from_ns(uint64_t ns)
{
    struct timespec time = timespec_from_ns(ns);
    return (struct timeval){ time.tv_sec, time.tv_nsec / (long)NS_PER_US };
}

static struct itimerval as_itimerval(struct setting setting)
{
    return (struct itimerval){ .it_value = timeval_from_ns(setting.value_ns),
                               .it_interval = timeval_from_ns(setting.interval_ns) };
}

static struct itimerspec as_itimerspec(struct setting setting)
{
    return (struct itimerspec){ .it_value = timespec_from_ns(setting.value_ns),
                                .it_interval = timespec_from_ns(setting.interval_ns) };
}

bool duration_to_ns(long seconds, long fraction, uint64_t fraction_ns, uint64_t *ns)
{
    *ns =
        (uint64_t)MIN(seconds, LONGEST_SECONDS) * NS_PER_SECOND + (uint64_t)fraction * fraction_ns;
    return seconds >= 0 && (uint64_t)fraction < NS_PER_SECOND / fraction_ns;
}

static struct setting setting_of(const struct timer *timer)
{
    if (!timer->expiry_ns)
        return (struct setting){ 0 };
    uint64_t now_ns = MIN(sys_clock_ns(CLOCK_MONOTONIC), timer->expiry_ns - NS_PER_US);
    return (struct setting){ timer->expiry_ns - now_ns, timer->interval_ns };
}

/* Both kinds of setting are an interval and a value, each in seconds and a fraction. */
static bool set(struct timer *timer, const long fields[4], uint64_t fraction_ns, uint64_t left_ns)
{
    struct setting wanted;
    if (!duration_to_ns(fields[0], fields[1], fraction_ns, &wanted.interval_ns) ||
        !duration_to_ns(fields[2], fields[3], fraction_ns, &wanted.value_ns) ||
        (wanted.value_ns && wanted.value_ns <= left_ns))
        return false;
    timer->expiry_ns = wanted.value_ns ? sys_clock_ns(CLOCK_MONOTONIC) + wanted.value_ns : 0;
    timer->interval_ns = wanted.interval_ns;
    return true;
}

static bool serve_alarm(struct timer *timer, struct call *call, uint64_t left_ns)
{
    uint64_t old_ns = setting_of(timer).value_ns;
    call->result = old_ns ? (long)MAX(1, (old_ns + NS_PER_SECOND / 2) / NS_PER_SECOND) : 0;
    return set(timer, (const long[]){ 0, 0, (unsigned)call->args[0], 0 }, 1, left_ns);
}

static bool serve_interval_timer(struct timers *timers, unsigned which, long wanted_at, long old_at,
                                 uint64_t left_ns)
{
    if (which >= INTERVAL_TIMER_COUNT)
        return false;
    struct setting old = setting_of(&timers->interval_timers[which]);
    if (wanted_at &&
        !set(&timers->interval_timers[which], (const long *)wanted_at, NS_PER_US, left_ns))
        return false;
    if (old_at)
        *(struct itimerval *)old_at = as_itimerval(old);
    return true;
}

static bool create(struct timers *timers, clockid_t clock, const struct sigevent *event, int *id)
{
    bool is_plain = !event || (event->sigev_notify == SIGEV_SIGNAL && event->sigev_signo > 0 &&
                               event->sigev_signo < NSIG);
    if (timers->created_count == MAX_CREATED_TIMERS || !is_plain || clock < CLOCK_REALTIME ||
        clock > CLOCK_PROCESS_CPUTIME_ID)
        return false;
    struct created_timer *created = &timers->created[timers->created_count];
    created->timer = (struct timer){ 0 };
    created->clock = clock;
    created->has_event = event;
    created->is_deleted = false;
    if (event) {
        created->event.sigev_signo = event->sigev_signo;
        created->event.sigev_value = event->sigev_value;
    }
    *id = (int)timers->created_count;
    timers->created_count++;
    return true;
}

static bool serve_created_timer(struct timers *timers, struct call *call, uint64_t left_ns)
{
    const long *args = call->args;
    if ((unsigned)args[0] >= timers->created_count || timers->created[(unsigned)args[0]].is_deleted)
        return false;
    struct created_timer *created = &timers->created[(unsigned)args[0]];
    struct itimerspec old = as_itimerspec(setting_of(&created->timer));
    if (call->number == SYS_timer_delete) {
        created->is_deleted = true;
    } else if (call->number == SYS_timer_gettime) {
        *(struct itimerspec *)args[1] = old;
    } else {
        if ((int)args[1] || !set(&created->timer, (const long *)args[2], 1, left_ns))
            return false;
        if (args[3])
            *(struct itimerspec *)args[3] = old;
    }
    return true;
}

bool timers_serve(struct timers *timers, struct call *call, uint64_t left_ns)
{
    const long *args = call->args;
    call->result = 0;
    switch (call->number) {
    case SYS_alarm:
        return serve_alarm(&timers->interval_timers[ITIMER_REAL], call, left_ns);
    case SYS_setitimer:
        return args[1] && serve_interval_timer(timers, args[0], args[1], args[2], left_ns);
    case SYS_getitimer:
        return args[1] && serve_interval_timer(timers, args[0], 0, args[1], left_ns);
    case SYS_timer_create:
        return create(timers, (clockid_t)args[0], (const struct sigevent *)args[1], (int *)args[2]);
    default:
        return serve_created_timer(timers, call, left_ns);
    }
}

static uint64_t runs_cpu_ns(struct timers *timers, uint64_t started_ns)
{
    uint64_t cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (!timers->earlier_cpu_ns) {
        uint64_t elapsed_ns = sys_clock_ns(CLOCK_MONOTONIC) - started_ns;
        timers->earlier_cpu_ns = cpu_ns - MIN(elapsed_ns, cpu_ns - 1);
    }
    return cpu_ns - timers->earlier_cpu_ns;
}

/* All of a run's time counts as the user's, and a worker has had no children. */
bool timers_serve_clock(struct timers *timers, struct call *call, uint64_t started_ns)
{
    const long *args = call->args;
    int which = (int)args[0];
    if (call->number == SYS_clock_gettime && which < 0)
        return false;
    call_perform(call);
    if (call->result < 0)
        return true;

    if (call->number == SYS_times && args[0])
        *(struct tms *)args[0] =
            (struct tms){ .tms_utime =
                              (clock_t)(runs_cpu_ns(timers, started_ns) / NS_PER_CLOCK_TICK) };
    if (call->number == SYS_getrusage && which != RUSAGE_CHILDREN) {
        struct rusage *usage = (struct rusage *)args[1];
        usage->ru_utime = timeval_from_ns(runs_cpu_ns(timers, started_ns));
        usage->ru_stime = (struct timeval){ 0 };
    }
    if (call->number == SYS_clock_gettime &&
        (which == CLOCK_PROCESS_CPUTIME_ID || which == CLOCK_THREAD_CPUTIME_ID))
        *(struct timespec *)args[1] = timespec_from_ns(runs_cpu_ns(timers, started_ns));
    return true;
}

void timers_undo(struct timers *timers)
{
    for (unsigned which = 0; which < INTERVAL_TIMER_COUNT; which++)
        timers->interval_timers[which].expiry_ns = 0;
    timers->created_count = 0;
    timers->earlier_cpu_ns = 0;
}

void timers_release(const struct timers *timers)
{
    for (unsigned which = 0; which < INTERVAL_TIMER_COUNT; which++) {
        struct itimerval setting = as_itimerval(setting_of(&timers->interval_timers[which]));
        sys_call(SYS_setitimer, which, &setting, NULL);
    }
    for (unsigned i = 0; i < timers->created_count; i++) {
        const struct created_timer *created = &timers->created[i];
        struct itimerspec setting = as_itimerspec(setting_of(&created->timer));
        int id = -1;
        sys_call(SYS_timer_create, created->clock, created->has_event ? &created->event : NULL,
                 &id);
        if (created->is_deleted)
            sys_call(SYS_timer_delete, id);
        else
            sys_call(SYS_timer_settime, id, 0, &setting, NULL);
    }
}

#endif
