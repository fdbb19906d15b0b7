/* afl-gotcpu: measures whether another fuzzer would get a core to itself. */
#include <sched.h>
#include <stdlib.h>
#include <threads.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "tools/running/command_line.h"

/* How long each core is kept busy, and AFL's limits for wall time as a percentage of CPU time. */
#define GOTCPU_SPIN_MS            1000u
#define GOTCPU_CAUTION_PERCENT    110u
#define GOTCPU_OVERBOOKED_PERCENT 250u

/* The best load on any core is also the exit status. */
enum load { LOAD_AVAILABLE, LOAD_CAUTION, LOAD_OVERBOOKED, LOAD_COUNT };

struct core {
    int number;
    thrd_t thread;
    uint64_t percent; /* wall time over the CPU time that we were given */
};

static uint64_t thread_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

static int spin_on_core(void *argument)
{
    struct core *core = argument;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core->number, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        log_warning("Cannot pin a thread to core #%d, so its figure is a guess", core->number);

    uint64_t start_ns = clock_now_ns();
    uint64_t start_cpu_ns = thread_cpu_ns();
    while (clock_now_ns() - start_ns < GOTCPU_SPIN_MS * NS_PER_MS && !stop_requested())
        continue;
    uint64_t cpu_ns = thread_cpu_ns() - start_cpu_ns;
    core->percent = 100 * (clock_now_ns() - start_ns) / MAX(cpu_ns, 1);
    return 0;
}

/* Spins on all the cores that we may use at once, so that a CPU quota shows too. */
static bool measure(struct core *cores, size_t *count, struct error *err)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return error_from_errno(err, "Unable to measure", "find the cores");

    bool ok = true;
    for (int number = 0; ok && number < CPU_SETSIZE; number++) {
        if (!CPU_ISSET(number, &allowed))
            continue;
        struct core *core = &cores[*count];
        core->number = number;
        ok = thrd_create(&core->thread, spin_on_core, core) == thrd_success ||
             error_set(err, "Unable to measure", "cannot start a thread for core #%d", number);
        *count += ok;
    }
    for (size_t i = 0; i < *count; i++)
        thrd_join(cores[i].thread, NULL);
    if (ok && stop_requested())
        return error_set(err, "Stopped by a signal", "the measurement was not finished");
    return ok;
}

static enum load report(const struct core *cores, size_t count)
{
    static const char *const names[LOAD_COUNT] = { "AVAILABLE", "CAUTION", "OVERBOOKED" };
    FILE *out = log_stream();
    size_t with_load[LOAD_COUNT] = { 0 };
    for (size_t i = 0; i < count; i++) {
        enum load load = cores[i].percent < GOTCPU_CAUTION_PERCENT      ? LOAD_AVAILABLE
                         : cores[i].percent < GOTCPU_OVERBOOKED_PERCENT ? LOAD_CAUTION
                                                                        : LOAD_OVERBOOKED;
        with_load[load]++;
        fprintf(out, "    Core #%d: %s (%u%%)\n", cores[i].number, names[load],
                (unsigned)cores[i].percent);
    }

    if (with_load[LOAD_AVAILABLE] > 0) {
        fprintf(out, "\n>>> PASS: free cores: %zu <<<\n", with_load[LOAD_AVAILABLE]);
        return LOAD_AVAILABLE;
    }
    if (with_load[LOAD_CAUTION] > 0) {
        fprintf(out, "\n>>> CAUTION: no core is free; partly busy: %zu <<<\n",
                with_load[LOAD_CAUTION]);
        return LOAD_CAUTION;
    }
    fputs("\n>>> FAIL: every core has too much to do already <<<\n", out);
    return LOAD_OVERBOOKED;
}

int main(int argc, char **argv)
{
    const struct command_spec command = {
        .name = "afl-gotcpu",
        .usage = "",
        .summary = "Measures whether another fuzzer would get a core to itself. The exit status "
                   "is 0 if so, 1 if it would share one, and 2 if every core is overbooked.",
    };
    struct error err;
    parse_or_exit(&command, argc, argv);

    stop_catch_signals();
    log_step("Spinning on each core for %u ms", GOTCPU_SPIN_MS);
    struct core cores[CPU_SETSIZE];
    size_t count = 0;
    return measure(cores, &count, &err) ? (int)report(cores, count) : error_report(&err);
}
