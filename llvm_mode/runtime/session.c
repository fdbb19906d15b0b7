#include "llvm_mode/runtime/session.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/entry.h"
#include "protocol/afl.h"
#include "protocol/maps.h"
#include "protocol/selection.h"
#include "protocol/syscall.h"

/* The program may have overwritten the response, so every index from there is bounded. */
static uint32_t current_index(const struct session *session)
{
    return atomic_load_explicit(&session->channel->response.done, memory_order_relaxed) %
           REQUEST_MAX_INPUTS;
}

void held_stderr_write(struct held_stderr *held)
{
    if (held->size > 0)
        sys_call(SYS_write, STDERR_FILENO, held->text, MIN(held->size, sizeof held->text));
    held->size = 0;
}

bool libc_has_true_clock(void)
{
    uint64_t before_ns = sys_clock_ns(CLOCK_MONOTONIC);
    uint64_t claimed_ns = clock_now_ns();
    return before_ns <= claimed_ns && claimed_ns <= sys_clock_ns(CLOCK_MONOTONIC);
}

uint64_t session_clock_ns(const struct session *session)
{
    return session->use_libc_clock ? clock_now_ns() : sys_clock_ns(CLOCK_MONOTONIC);
}

void session_note_time(const struct session *session)
{
    session->progress->now_ns = session_clock_ns(session);
}

void session_note_upkeep(const struct session *session)
{
    uint64_t earlier_ns = session->progress->now_ns;
    session_note_time(session);
    session->channel->response.reset.upkeep_ns += session->progress->now_ns - earlier_ns;
}

struct input_file session_input_file(const struct session *session)
{
    const struct request *request = &session->channel->request;
    return (struct input_file){ .path = request->input_path,
                                .own_folder =
                                    request->scratch_folder[0] ? request->scratch_folder : NULL,
                                .stdin_fd = request->input_on_stdin ? STDIN_FILENO : -1,
                                .lowest_fd = session->private_fd,
                                .fd = -1 };
}

bool session_has_input(const struct session *session)
{
    const struct request *request = &session->channel->request;
    struct response *response = &session->channel->response;
    uint32_t sequence = request->sequence;
    if (response->sequence == sequence)
        return false;

    uint32_t done = response->done;
    bool is_cut_short = done > 0 && (session->progress->now_ns > request->slice_end_ns ||
                                     session->progress->has_crashed ||
                                     response->cells_used > RESPONSE_MAX_CELLS / 2);
    if (done < request->count && !is_cut_short)
        return true;
    response->sequence = sequence;
    futex_wake(&response->sequence);
    return false;
}

void session_await_request(const struct session *session, uint64_t timeout_ns)
{
    futex_wait(&session->channel->request.sequence, session->channel->response.sequence,
               timeout_ns);
    session_note_time(session);
}

bool session_await_input(const struct session *session, enum request_mode mode)
{
    const struct request *request = &session->channel->request;
    while (request->mode != MODE_QUIT && !session_has_input(session))
        session_await_request(session, NS_PER_SECOND);
    return request->mode == mode;
}

const uint8_t *session_input(const struct session *session, size_t *size)
{
    const struct request *request = &session->channel->request;
    const struct request_input *input = &request->inputs[current_index(session)];
    *size = input->size;
    return request->bytes + input->offset;
}

void session_deliver(const struct session *session, struct input_file *file, bool distrust)
{
    size_t size = 0;
    const uint8_t *bytes = session_input(session, &size);
    if (__afl_fuzz_ptr) {
        *__afl_fuzz_len = MIN(size, AFL_INPUT_BYTES);
        memcpy(__afl_fuzz_ptr, bytes, *__afl_fuzz_len);
    }
    if (session->input_in_file) {
        /* Another process may have written last. A program on stdin never learns the path. */
        file->size = session->progress->file_bytes;
        session->progress->file_bytes = UINT64_MAX;
        int failure = input_file_write(file, bytes, size, distrust && file->stdin_fd < 0);
        if (failure) {
            session->channel->response.input_error = -failure;
            sys_exit(1);
        }
        session->progress->file_bytes = file->size;
    }
}

void session_end_turn(const struct session *session)
{
    if (!session->input_in_file || !session->channel->request.input_on_stdin)
        return;

    /* The flush makes the stream forget its position, or a seek could find the old bytes. */
    __fpurge(stdin);
    fflush(stdin);
    clearerr(stdin);
}

void session_rewind_stderr(const struct session *session, bool distrust)
{
    if (!session->stderr_is_log)
        return;

    /* Under a limit on file sizes, growing the log would raise SIGXFSZ. */
    struct rlimit limit = { 0 };
    if (distrust && sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 &&
        limit.rlim_cur >= STDERR_LOG_BYTES)
        sys_call(SYS_ftruncate, STDERR_FILENO, STDERR_LOG_BYTES);
    sys_call(SYS_lseek, STDERR_FILENO, 0, SEEK_SET);
}

void session_start_clock(const struct session *session, uint64_t grace_ns)
{
    struct progress *progress = session->progress;
    uint64_t timeout_ns = session->channel->request.timeout_ns;
    uint64_t deadline_ns = timeout_ns ? progress->now_ns + MAX(timeout_ns, grace_ns) : 0;
    atomic_store_explicit(&progress->deadline_ns, deadline_ns, memory_order_release);
    atomic_store_explicit(&progress->started_ns, progress->now_ns, memory_order_release);
}

void session_record(const struct session *session, enum request_mode mode, struct record ending)
{
    const struct request *request = &session->channel->request;
    struct response *response = &session->channel->response;
    struct progress *progress = session->progress;

    /* First, so that a worker which is killed from here on merely has this input run again. */
    uint64_t started_ns = progress->started_ns;
    atomic_store_explicit(&progress->started_ns, 0, memory_order_release);
    atomic_store_explicit(&progress->deadline_ns, 0, memory_order_release);
    session_note_time(session);
    progress->has_crashed = !ending.timed_out && status_is_crash(request, ending.wait_status);

    uint32_t index = current_index(session);
    uint32_t first_cell = MIN(response->cells_used, RESPONSE_MAX_CELLS);
    struct record *record = &response->records[index];
    *record = (struct record){
        .wait_status = ending.wait_status,
        .timed_out = ending.timed_out,
        .out_of_memory = ending.out_of_memory,
        .fresh = mode != MODE_RESET && progress->runs[mode] == 0,
        .has_trace = (request->inputs[index].flags & INPUT_WANTS_TRACE) || ending.timed_out ||
                     progress->has_crashed,
        .duration_ns = progress->now_ns - started_ns,
        .first_cell = first_cell,
    };
    struct maps maps = maps_of_channel(session->channel, session->use_avx2);
    selection_end_run(&maps, ending.timed_out || progress->has_crashed);
    maps_collect(&maps, &request->seen, record, response->cells + first_cell,
                 RESPONSE_MAX_CELLS - first_cell);

    response->cells_used =
        first_cell + record->edge_cells + record->site_cells + record->headroom_cells;
    progress->runs[mode]++;
    atomic_store_explicit(&response->done, index + 1, memory_order_release);
}

void session_finish_run(const struct session *session, enum request_mode mode, int exit_code)
{
    if (atomic_exchange(&session->progress->deadline_ns, 0) == DEADLINE_CONDEMNED)
        for (;;)
            sys_call(SYS_ppoll, NULL, 0, NULL, NULL);
    session_record(session, mode,
                   (struct record){ .wait_status = W_EXITCODE(exit_code & 0xff, 0) });
}

/* A write faults in one page, but a read this much around it. */
#define FAULT_AROUND_BYTES (64u << 10)

static void read_across(const volatile uint8_t *map, uint32_t size)
{
    for (uint32_t offset = 0; size && offset < size + FAULT_AROUND_BYTES;
         offset += FAULT_AROUND_BYTES)
        (void)map[MIN(offset, size - 1)];
}

void session_fault_in_maps(const struct session *session)
{
    struct maps maps = maps_of_channel(session->channel, false);
    read_across(maps.edges, maps.edge_count);
    read_across(maps.sites, maps.site_count);
}

void session_clear_maps(const struct session *session)
{
    struct maps maps = maps_of_channel(session->channel, session->use_avx2);
    maps_clear(&maps);
    selection_begin_run(&maps);
}
