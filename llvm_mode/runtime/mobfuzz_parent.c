/* Running under MobFuzz: attaches to the channel, and drives a persistent harness from it. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/runtime/declared.h"
#include "llvm_mode/runtime/entry.h"
#include "llvm_mode/runtime/harness.h"
#include "llvm_mode/runtime/heap.h"
#include "llvm_mode/runtime/parent.h"
#include "llvm_mode/runtime/server.h"
#include "llvm_mode/runtime/stack.h"
#include "llvm_mode/runtime/warm_up.h"
#include "protocol/afl.h"
#include "protocol/maps.h"
#include "protocol/syscall.h"

static struct session session;
static struct input_file input_file;
static enum request_mode mode = MODE_EXEC;

static void begin_counting(uintptr_t stack_top)
{
    session_clear_maps(&session);
    stack_begin_run(stack_top);
}

static void offer_input_in_memory(void)
{
    static unsigned input_size;
    __afl_fuzz_ptr = sys_map(AFL_INPUT_BYTES, MAP_PRIVATE);
    __afl_fuzz_len = __afl_fuzz_ptr ? &input_size : NULL;
}

static bool stderr_is_log(const struct request *request)
{
    struct stat status = { 0 };
    sys_call(SYS_fstat, STDERR_FILENO, &status);
    return request->stderr_log && status.st_ino == request->stderr_log;
}

static void serve(uintptr_t stack_top)
{
    const struct request *request = &session.channel->request;
    if (mode != MODE_EXEC) {
        /* This is the child of a server that started early, and its run begins only here. */
        begin_counting(stack_top);
        session_note_time(&session);
        session_start_clock(&session,
                            getenv(AFL_PERSISTENT_VARIABLE) ? HARNESS_SETUP_MS * NS_PER_MS : 0);
        return;
    }
    declared_attach(session.channel);
    if (request->counts_heap)
        heap_start_counting(&session.channel->live.gauges);

    if (request->mode == MODE_EXEC) {
        begin_counting(stack_top);
        return;
    }
    session.progress = sys_map(sizeof *session.progress, MAP_SHARED);
    if (!session.progress)
        sys_exit(1);
    session.progress->file_bytes = UINT64_MAX;
    session.use_avx2 = cpu_has_avx2();
    session.use_libc_clock = libc_has_true_clock();
    session.input_in_file = !__afl_fuzz_ptr || !request->input_on_stdin;
    input_file = session_input_file(&session);
    session.stderr_is_log = stderr_is_log(request);
    warm_up();
    begin_counting(stack_top);

    mode = server_run(&session, &input_file, stack_top);
    stack_begin_run(stack_top);
}

void __mobfuzz_stop_clock(void)
{
    uint64_t deadline_ns = session.progress ? session.progress->deadline_ns : 0;
    if (deadline_ns && deadline_ns != DEADLINE_CONDEMNED)
        atomic_compare_exchange_strong(&session.progress->deadline_ns, &deadline_ns, 0);
}

/* The server may change either time meanwhile, and then it stays as the server has set it. */
static void postpone(_Atomic uint64_t *time_ns, uint64_t by_ns, uint64_t latest_ns)
{
    uint64_t old_ns = *time_ns;
    if (old_ns && old_ns != DEADLINE_CONDEMNED)
        atomic_compare_exchange_strong(time_ns, &old_ns, MIN(old_ns + by_ns, latest_ns));
}

void mobfuzz_parent_excuse_since(uint64_t since_ns)
{
    uint64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);
    if (!session.progress)
        return;
    postpone(&session.progress->started_ns, now_ns - since_ns, now_ns);
    postpone(&session.progress->deadline_ns, now_ns - since_ns, UINT64_MAX);
}

static void enter_loop(uintptr_t stack_top)
{
    begin_counting(stack_top);
    if (mode != MODE_EXEC) {
        session_note_time(&session);
        session_start_clock(&session, 0);
    }
}

/* Lets the harness run on to its exit, with its counters going nowhere. */
static void stop_counting(void)
{
    sys_call(SYS_mmap, &session.channel->live, sizeof session.channel->live, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    session.channel->live.gauges = __mobfuzz_idle_gauges;
}

static bool continue_loop(bool wants_more, uintptr_t stack_top)
{
    if (mode == MODE_RESET)
        return false;
    if (mode == MODE_PERSISTENT) {
        session_end_turn(&session);
        session_finish_run(&session, mode, 0);
        if (wants_more && session_await_input(&session, mode)) {
            session_deliver(&session, &input_file, true);
            stack_begin_run(stack_top);
            session_start_clock(&session, 0);
            return true;
        }
        session.progress->deadline_ns = session.progress->now_ns + HARNESS_SETUP_MS * NS_PER_MS;
    }
    stop_counting();
    return false;
}

static struct maps maps_in_use(void)
{
    return maps_of_channel(session.channel, false);
}

static void serve_nobody(uintptr_t stack_top)
{
    (void)stack_top;
}

static void enter_single_turn(uintptr_t stack_top)
{
    (void)stack_top;
}

static bool leave_single_turn(bool wants_more, uintptr_t stack_top)
{
    (void)wants_more;
    (void)stack_top;
    return false;
}

/* The fuzzer sets the hard limit above -m by what the runtime maps. */
static void claim_address_space(void)
{
    struct rlimit limit = { 0 };
    sys_call(SYS_prlimit64, 0, RLIMIT_AS, NULL, &limit);
    limit.rlim_cur = limit.rlim_max;
    sys_call(SYS_prlimit64, 0, RLIMIT_AS, &limit, NULL);
}

static struct channel *map_channel(int fd)
{
    uint32_t version = 0;
    if (fd < 0 || sys_call(SYS_pread64, fd, &version, sizeof version, 0) < 0 ||
        version != CHANNEL_VERSION)
        return NULL;
    claim_address_space();
    long address =
        sys_call(SYS_mmap, NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (address < 0)
        return NULL;
    sys_call(SYS_mprotect, address, sizeof(struct request), PROT_READ);
    return (struct channel *)address;
}

static void say_hello(void)
{
    uint32_t hello = CHANNEL_VERSION;
    sys_call(SYS_write, AFL_STATUS_FD, &hello, sizeof hello);
    sys_call(SYS_close, AFL_CONTROL_FD);
    sys_call(SYS_close, AFL_STATUS_FD);
}

const struct parent *mobfuzz_parent_attach(struct layout *layout)
{
    static const struct parent fuzzer = { serve, enter_loop, continue_loop, maps_in_use };
    static const struct parent fuzzed_program = { serve_nobody, enter_single_turn,
                                                  leave_single_turn, maps_in_use };

    session.private_fd = sys_number_in(getenv(CHANNEL_VARIABLE));
    struct channel *channel = session.channel = map_channel(session.private_fd);
    if (!channel)
        return NULL;
    *layout = (struct layout){ .table = &channel->response.chunks,
                               .edges = channel->live.edges,
                               .edge_room = MAP_MAX_EDGES,
                               .files = &channel->live.files };
    if (atomic_exchange(&channel->response.attached, true))
        return &fuzzed_program;

    channel->response.harness_mutators =
        __mobfuzz_harness_mutators ? __mobfuzz_harness_mutators() : 0;
    layout->sites = channel->live.sites;
    layout->headroom = channel->live.headroom;
    layout->gauges = &channel->live.gauges;
    stack_attach(layout->gauges);
    stack_begin_run((uintptr_t)__builtin_frame_address(0));
    if (channel->request.mode != MODE_EXEC) {
        if (__afl_sharedmem_fuzzing)
            offer_input_in_memory();
        say_hello();
        if (channel->request.serves_early)
            serve((uintptr_t)__builtin_frame_address(0));
    }
    return &fuzzer;
}
