/* The fuzzer's end of AFL's fork server protocol. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "executor/run_watch.h"
#include "executor/server_protocols.h"
#include "protocol/afl.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

/* The hello of AFL++ from 4.20c on is "AFL" and a version, and its options follow. */
#define VERSIONED_HELLO        0x41464c00u
#define VERSIONED_MAP_SIZE     0x1u
#define VERSIONED_SHARED_INPUT 0x2u
#define VERSIONED_DICTIONARY   0x800u

/* A hello can instead be an error code, in the newer or the older form. */
#define NEWER_ERROR 0xeffe0000u
#define OLDER_ERROR 0xf800008fu

/* One release set all of these by mistake. */
#define OPTIONS_TO_DISTRUST 0x0f000000u

#define MAX_TOKENS_BYTES 0xffffffu

static bool read_bytes(const struct server *server, void *bytes, size_t size, uint64_t deadline_ns)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = await_readable(server->process.status_fd, deadline_ns)
                            ? read(server->process.status_fd, (char *)bytes + done, size - done)
                            : 0;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool afl_read_word(const struct server *server, uint32_t *word, uint64_t deadline_ns)
{
    return read_bytes(server, word, sizeof *word, deadline_ns);
}

static bool write_word(const struct server *server, uint32_t word)
{
    return file_write_all(server->process.control_fd, &word, sizeof word);
}

static bool read_tokens(const struct server *server, uint64_t deadline_ns)
{
    struct target *target = server->target;
    uint32_t size = 0;
    if (!afl_read_word(server, &size, deadline_ns) || size > MAX_TOKENS_BYTES)
        return false;
    free(target->status.tokens);
    target->status.tokens = memory_alloc(size, 1);
    target->status.tokens_size = size;
    return read_bytes(server, target->status.tokens, size, deadline_ns);
}

static bool shake_versioned(struct server *server, uint32_t hello, uint32_t *map_bytes,
                            uint64_t deadline_ns)
{
    uint32_t options = 0;
    uint32_t farewell = 0;
    if (!write_word(server, ~hello) || !afl_read_word(server, &options, deadline_ns))
        return false;
    server->afl.takes_shared_input = options & VERSIONED_SHARED_INPUT;
    return (!(options & VERSIONED_MAP_SIZE) || afl_read_word(server, map_bytes, deadline_ns)) &&
           (!(options & VERSIONED_DICTIONARY) || read_tokens(server, deadline_ns)) &&
           afl_read_word(server, &farewell, deadline_ns) && farewell == hello;
}

static bool shake_option_bits(struct server *server, uint32_t hello, uint32_t *map_bytes,
                              uint64_t deadline_ns)
{
    if ((hello & OPTIONS_TO_DISTRUST) == OPTIONS_TO_DISTRUST)
        hello &= ~OPTIONS_TO_DISTRUST;
    if (hello & AFL_OPTION_MAP_SIZE)
        *map_bytes = ((hello & AFL_OPTION_SIZE_BITS) >> 1) + 1;
    server->afl.takes_shared_input = hello & AFL_OPTION_SHARED_INPUT;

    /* A target that offered nothing would take a reply for its first request. */
    uint32_t offers = hello & (AFL_OPTION_SHARED_INPUT | AFL_OPTION_DICTIONARY);
    return !offers || (write_word(server, AFL_OPTIONS_PRESENT | offers) &&
                       (!(offers & AFL_OPTION_DICTIONARY) || read_tokens(server, deadline_ns)));
}

static enum attempt refuse(const struct target *target, const char *trouble, struct error *err)
{
    error_set(err, "Fork server handshake failed", "%s %s", target->program.path, trouble);
    error_remedy(err, "rebuild it with our afl-clang-fast; if -m is given, also try without it");
    return ATTEMPT_FAILED;
}

static const char *describe_error(uint32_t code)
{
    switch (code) {
    case 1:
        return "needs a map larger than 8 MiB";
    case 2:
        return "cannot put its map at the address that it was linked for";
    case 4:
    case 8:
    case 16:
        return "cannot attach to the shared memory";
    default:
        return "reported an error in its AFL++ runtime";
    }
}

enum attempt afl_shake_hands(struct server *server, uint32_t hello, uint64_t deadline_ns,
                             struct error *err)
{
    struct target *target = server->target;
    server->afl = (struct afl_server){ 0 };
    uint32_t map_bytes = target->afl_map.edge_count;
    bool is_agreed = true;

    if ((hello & 0xffff0000u) == NEWER_ERROR)
        return refuse(target, describe_error(hello & 0xffff), err);
    if ((hello & OLDER_ERROR) == OLDER_ERROR)
        return refuse(target, describe_error(hello >> 8 & 0xffff), err);
    if ((hello & ~0xffu) == VERSIONED_HELLO) {
        if (hello != VERSIONED_HELLO + 1)
            return refuse(target, "speaks an unknown version of AFL++'s protocol", err);
        is_agreed = shake_versioned(server, hello, &map_bytes, deadline_ns);
    } else if ((hello & AFL_OPTIONS_PRESENT) == AFL_OPTIONS_PRESENT) {
        is_agreed = shake_option_bits(server, hello, &map_bytes, deadline_ns);
    }

    if (!is_agreed)
        return ATTEMPT_SERVER_LOST;
    if (map_bytes > MAP_MAX_EDGES)
        return refuse(target, describe_error(1), err);
    target->afl_map.edge_count = map_bytes;
    maps_clear(&target->afl_map);
    uint64_t allowance = target->memory.channel->request.resident_limit_bytes;
    server->afl.resident_limit_bytes =
        allowance ? allowance + resident_bytes(server->process.id) : 0;
    return ATTEMPT_DONE;
}

/* The id comes from the target, so it must be shown to be one of the target's processes. */
static void signal_child(const struct server *server, pid_t child, int signal_number)
{
    if (child > 1 && getsid(child) == server->process.id)
        signal_process(child, signal_number);
}

static bool deliver(const struct server *server, const struct run *run, struct error *err)
{
    struct target *target = server->target;
    if (server->afl.takes_shared_input) {
        uint32_t size = (uint32_t)MIN(run->size, AFL_INPUT_BYTES);
        memcpy(target->memory.afl_input.bytes, &size, sizeof size);
        memcpy(target->memory.afl_input.bytes + sizeof size, run->input, size);
        if (target->place.file.stdin_fd >= 0)
            return true;
    }
    return input_place_write(&target->place, run->input, run->size, err);
}

static void end_late_child(const struct server *server, pid_t child)
{
    if (server->target->config.kill_signal) {
        signal_child(server, child, server->target->config.kill_signal);
        if (await_readable(server->process.status_fd,
                           deadline_after(clock_now_ns(), KILL_GRACE_MS)))
            return;
    }
    signal_child(server, child, SIGKILL);
}

/* A quick run's id and status are often both there, and then one read takes them. */
static bool request_run(const struct server *server, uint32_t reply[2], bool *has_status)
{
    if (!write_word(server, server->afl.has_killed_child) ||
        !await_readable(server->process.status_fd,
                        deadline_after(clock_now_ns(), SERVER_PATIENCE_MS)))
        return false;
    ssize_t size = read(server->process.status_fd, reply, 2 * sizeof *reply);
    *has_status = size == 2 * sizeof *reply;
    return *has_status || size == sizeof *reply;
}

/* Waits for the child's status, and kills the child if the watch ends first. */
static bool await_status(const struct server *server, struct run_watch *watch, uint32_t *status)
{
    while (!await_readable(server->process.status_fd, run_watch_next_look_ns(watch)) &&
           run_watch_goes_on(watch))
        continue;
    if (!watch->is_late && !watch->is_greedy)
        return read(server->process.status_fd, status, sizeof *status) == sizeof *status;
    if (watch->is_late)
        end_late_child(server, watch->id);
    else
        signal_child(server, watch->id, SIGKILL);
    return !stop_requested() &&
           afl_read_word(server, status, deadline_after(clock_now_ns(), SERVER_PATIENCE_MS));
}

/* A persistent child may leak a little in each of many runs, all too short for a watch to look. */
static bool has_grown_too_large(struct afl_server *afl, uint64_t now_ns)
{
    if (!afl->resident_limit_bytes || now_ns < afl->next_weighing_ns)
        return false;
    afl->next_weighing_ns = now_ns + SERVER_TICK_MS * NS_PER_MS;
    return resident_bytes(afl->stopped_child) > afl->resident_limit_bytes;
}

enum attempt afl_run_one(struct server *server, bool fresh, struct batch *batch, struct error *err)
{
    struct afl_server *afl = &server->afl;
    struct target *target = server->target;
    if (!deliver(server, &batch->runs[batch->done], err))
        return ATTEMPT_FAILED;
    uint64_t started_ns = clock_now_ns();
    if (afl->stopped_child && (fresh || has_grown_too_large(afl, started_ns))) {
        signal_child(server, afl->stopped_child, SIGKILL);
        afl->has_killed_child = true;
    }

    if (!afl->stopped_child || afl->has_killed_child)
        stderr_log_rewind(&target->stderr_log);

    uint32_t reply[2] = { 0 };
    bool has_status = false;
    if (!request_run(server, reply, &has_status))
        return ATTEMPT_SERVER_LOST;
    pid_t child = (pid_t)reply[0];
    struct run_watch watch =
        run_watch_begin(child, &target->stderr_log, batch->timeout_ms, afl->resident_limit_bytes);
    if (!has_status && !await_status(server, &watch, &reply[1]))
        return ATTEMPT_SERVER_LOST;

    int status = (int)reply[1];
    struct record record = { .wait_status = status,
                             .timed_out = watch.is_late,
                             .out_of_memory = watch.is_greedy,
                             .fresh = child != afl->stopped_child,
                             .duration_ns = clock_now_ns() - started_ns };
    afl->stopped_child = WIFSTOPPED(status) ? child : 0;
    afl->has_killed_child = watch.is_late || watch.is_greedy;
    if (afl->has_killed_child && afl->stopped_child)
        signal_child(server, child, SIGKILL);
    target_accept_maps(target, &target->afl_map, record, batch);
    return ATTEMPT_DONE;
}
