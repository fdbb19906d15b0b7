/* The fuzzer's end of the channel. */
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "executor/server_protocols.h"
#include "protocol/syscall.h"

/* A sleeper on a futex does not learn of the waker's death, so it looks this often. */
#define NAP_MS 20

/* For a harness to look up the symbols of its report. */
#define REPORT_PATIENCE_MS 300000u

static void post(struct channel *channel, enum request_mode mode, uint32_t count)
{
    channel->response.done = 0;
    channel->response.cells_used = 0;
    channel->response.sequence = channel->request.sequence;
    channel->request.mode = mode;
    channel->request.count = count;
    channel->request.sequence++;
    futex_wake(&channel->request.sequence);
}

static bool nap_until_idle(const struct channel *channel)
{
    uint32_t sequence = channel->response.sequence;
    if (sequence != channel->request.sequence)
        futex_wait(&channel->response.sequence, sequence, NAP_MS * NS_PER_MS);
    return channel->response.sequence == channel->request.sequence;
}

void channel_prepare(struct channel *channel)
{
    post(channel, MODE_FORK, 0);
}

enum attempt channel_await_ready(const struct server *server, uint64_t deadline_ns)
{
    while (!nap_until_idle(server->target->memory.channel))
        if (stop_requested() || process_await_end(&server->process, 0) ||
            clock_now_ns() > deadline_ns)
            return ATTEMPT_SERVER_LOST;
    return ATTEMPT_DONE;
}

static uint32_t write_inputs(struct request *request, const struct batch *batch)
{
    uint32_t count = 0;
    uint32_t offset = 0;
    for (size_t i = batch->done; i < batch->count && count < REQUEST_MAX_INPUTS; i++) {
        const struct run *run = &batch->runs[i];
        bool goes_alone = (run->flags | batch->runs[batch->done].flags) & RUN_WANT_OPERANDS;
        if (run->size > REQUEST_MAX_BYTES - offset || (goes_alone && count > 0))
            break;
        memcpy(request->bytes + offset, run->input, run->size);
        request->inputs[count++] =
            (struct request_input){ .offset = offset,
                                    .size = (uint32_t)run->size,
                                    .flags = run->flags & RUN_WANT_TRACE ? INPUT_WANTS_TRACE : 0 };
        offset += (uint32_t)run->size;
    }
    return count;
}

/* The server enforces timeouts, so this only guards against a server that is itself stuck. It
 * counts naps and not time, which also passes while the whole campaign is suspended. */
static bool await_request(const struct server *server, uint32_t timeout_ms)
{
    const struct channel *channel = server->target->memory.channel;
    uint64_t patience_ms =
        (uint64_t)timeout_ms * 2 + channel->request.set_up_ms + SERVER_PATIENCE_MS;
    if (server->target->config.reports_faults)
        patience_ms += REPORT_PATIENCE_MS;
    for (uint64_t waited_ms = 0; !nap_until_idle(channel); waited_ms += NAP_MS) {
        stderr_log_trim(&server->target->stderr_log);
        if (stop_requested() || process_await_end(&server->process, 0) ||
            channel->response.guard != CHANNEL_GUARD || (timeout_ms && waited_ms > patience_ms))
            return false;
    }
    return true;
}

enum attempt channel_run_some(const struct server *server, enum request_mode mode,
                              struct batch *batch, uint64_t slice_end_ns, struct error *err)
{
    struct target *target = server->target;
    struct channel *channel = target->memory.channel;
    uint32_t count = write_inputs(&channel->request, batch);
    channel->request.timeout_ns = batch->timeout_ms * NS_PER_MS;
    channel->request.slice_end_ns = slice_end_ns;
    channel->response.input_error = 0;
    target_begin_logging(target, batch);
    post(channel, mode, count);
    bool is_finished = await_request(server, batch->timeout_ms);
    target_end_logging(target);

    uint32_t done = channel->response.done;
    if (done > count || !target_channel_is_intact(target))
        return ATTEMPT_SERVER_LOST;
    for (uint32_t i = 0; i < done; i++)
        target_accept_record(target, channel->response.records[i], batch);
    if ((is_finished && done > 0) || stop_requested())
        return ATTEMPT_DONE;
    if (!channel->response.input_error)
        return ATTEMPT_SERVER_LOST;
    input_place_error(&target->place, channel->response.input_error, err);
    return ATTEMPT_FAILED;
}

void channel_dismiss(const struct server *server)
{
    post(server->target->memory.channel, MODE_QUIT, 0);

    /* Not process_await_end, which would give up at once after a stop signal. */
    poll(&(struct pollfd){ .fd = server->process.end_fd, .events = POLLIN }, 1, 2 * SERVER_IDLE_MS);
}
