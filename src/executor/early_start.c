#include "executor/early_start.h"

#include "base/clock.h"
#include "base/log.h"
#include "config.h"
#include "executor/probe.h"

/* A longer set-up is repeated only for a program that is seen to need its threads. */
#define QUICK_SET_UP_MS 20

/* A set-up may take this many times as long as it did at first, on top of a harness's allowance. */
#define SET_UP_MARGIN 4

/* The next run starts the server again. */
static void set_early(struct server *server, bool is_early)
{
    struct request *request = &server->target->memory.channel->request;
    server_stop(server);
    request->serves_early = is_early;
    request->set_up_ms =
        is_early ? HARNESS_SETUP_MS + SET_UP_MARGIN * (uint32_t)(server->set_up_ns / NS_PER_MS) : 0;
}

static void tell_of_early_start(const struct target *target)
{
    log_warning("The program starts threads before its fork server, and a fork would lose them. So "
                "each new process repeats its set-up, which may be slower. If %sits runs do not "
                "need them, set AFL_DEFER_FORKSRV=1.",
                target->config.input_kind == INPUT_SOCKET ? "" : "it calls __AFL_INIT and ");
}

bool early_start_choose(struct server *server, struct error *err)
{
    struct target *target = server->target;
    if (!server_start(server, err))
        return false;
    if (!server_has_threads(server))
        return true;

    bool can_move = server->has_our_runtime && !target->config.force_deferred;

    /* A server that lacks its threads would not hang, but seem to have nothing to do. */
    target->is_on_trial = can_move && !target->config.reports_faults &&
                          target->config.input_kind != INPUT_SOCKET &&
                          server->set_up_ns > QUICK_SET_UP_MS * NS_PER_MS;
    if (can_move && !target->is_on_trial) {
        set_early(server, true);
        if (!server_start(server, err))
            return false;
        if (!server_has_threads(server)) {
            tell_of_early_start(target);
            return true;
        }
        set_early(server, false);
    }
    log_warning(
        "The program starts threads before its fork server, and its runs lack them. If it "
        "waits for one, it will seem to hang: start them later, set AFL_DRIVER_DONT_DEFER=1 "
        "for a harness, or use --executor exec.");
    return server->process.id || server_start(server, err);
}

bool early_start_reconsider(struct server *server, struct batch *batch, size_t earlier_deaths,
                            struct error *err)
{
    struct target *target = server->target;
    const struct run *run = &batch->runs[batch->done - 1];
    if (!target->is_on_trial || run->result.outcome == OUTCOME_OK)
        return true;

    /* A failure that does not repeat is not for lack of threads. */
    struct probe probe = probe_begin(server, batch->timeout_ms, err);
    if (probe_run(&probe, run, MODE_FORK).outcome != OUTCOME_OK) {
        set_early(server, true);
        if (probe_run(&probe, run, MODE_FORK).outcome == OUTCOME_OK) {
            tell_of_early_start(target);
            target->is_on_trial = false;
            target->deaths.count = target->deaths.done = earlier_deaths;
            batch->done--;
        } else {
            set_early(server, false);
        }
    }
    return probe_end(&probe);
}
