/* Running under AFL or AFL++: their map, their fork server and their persistent mode. They have
 * no use for the objective counters, which stay idle. */
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/entry.h"
#include "llvm_mode/runtime/parent.h"
#include "protocol/afl.h"
#include "protocol/selection.h"
#include "protocol/syscall.h"

static struct layout *map;
static struct selection *selection;
static bool is_persistent;

static struct maps maps_in_use(void)
{
    uint32_t used = map->table->edges_used;
    return (struct maps){ .edges = map->edges,
                          .edge_count = MIN(used, map->edge_room),
                          .selection = selection };
}

static void end_run(bool has_died)
{
    struct maps maps = maps_in_use();
    selection_end_run(&maps, has_died);
}

static bool send_word(uint32_t word)
{
    return sys_call(SYS_write, AFL_STATUS_FD, &word, sizeof word) == sizeof word;
}

/* The parent closing its end is the server's signal to go. */
static uint32_t receive_word(void)
{
    uint32_t word = 0;
    long count;
    do
        count = sys_call(SYS_read, AFL_CONTROL_FD, &word, sizeof word);
    while (count == -EINTR);
    if (count != sizeof word)
        sys_exit(0);
    return word;
}

static void *attach_segment(int id)
{
    long address = sys_call(SYS_shmat, id, NULL, 0);
    return address < 0 ? NULL : (void *)address;
}

/* AFL 2.57b ignores the hello's content, and every AFL++ understands this form of it. */
static bool shake_hands(struct layout *layout)
{
    /* Libraries that are loaded later share AFL's usual map size again, beyond what is in use. */
    uint32_t wanted = (layout->table->edges_used / AFL_MAP_BYTES + 1) * AFL_MAP_BYTES;
    uint32_t size = MIN(layout->edge_room, wanted);
    int input_id = __afl_sharedmem_fuzzing ? sys_number_in(getenv(AFL_INPUT_VARIABLE)) : -1;
    unsigned *input = input_id >= 0 ? attach_segment(input_id) : NULL;

    if (!send_word(AFL_OPTIONS_PRESENT | AFL_OPTION_MAP_SIZE | (size - 1) << 1 |
                   (input ? AFL_OPTION_SHARED_INPUT : 0)))
        return false;
    layout->edge_room = size;
    if (input && (receive_word() & AFL_OPTION_SHARED_INPUT)) {
        __afl_fuzz_len = input;
        __afl_fuzz_ptr = (unsigned char *)(input + 1);
    }
    return true;
}

static int wait_for(int child, int options)
{
    int status = 0;
    while (sys_call(SYS_wait4, child, &status, options, NULL) == -EINTR)
        continue;
    return status;
}

static void serve(uintptr_t stack_top)
{
    (void)stack_top;
    if (!shake_hands(map))
        return;
    is_persistent = getenv(AFL_PERSISTENT_VARIABLE) != NULL;
    struct sigaction programs_action;
    sigaction(SIGCHLD, &(const struct sigaction){ .sa_handler = SIG_DFL }, &programs_action);

    int child = 0;
    bool is_stopped = false;
    for (;;) {
        bool was_killed = receive_word() != 0;
        if (is_stopped && was_killed) {
            wait_for(child, 0);
            is_stopped = false;
        }
        if (is_stopped)
            signal_process(child, SIGCONT);
        else if ((child = fork()) == 0)
            break;
        if (child < 0 || !send_word((uint32_t)child))
            sys_exit(1);
        int status = wait_for(child, is_persistent ? WUNTRACED : 0);
        is_stopped = WIFSTOPPED(status);
        end_run(WIFSIGNALED(status));
        if (!send_word((uint32_t)status))
            sys_exit(1);
    }
    sigaction(SIGCHLD, &programs_action, NULL);
    sys_call(SYS_close, AFL_CONTROL_FD);
    sys_call(SYS_close, AFL_STATUS_FD);
}

static void enter_loop(uintptr_t stack_top)
{
    (void)stack_top;
    struct maps maps = maps_in_use();
    maps_clear(&maps);
    selection_begin_run(&maps);
}

static bool continue_loop(bool wants_more, uintptr_t stack_top)
{
    (void)stack_top;
    if (is_persistent && wants_more) {
        raise(SIGSTOP);
        return true;
    }
    sys_call(SYS_mmap, map->edges, map->edge_room, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    return false;
}

const struct parent *afl_parent_attach(struct layout *layout)
{
    static const struct parent parent = { serve, enter_loop, continue_loop, maps_in_use };

    /* Only the segment knows its size: AFL 2.57b gives 64 KiB whatever AFL_MAP_SIZE says. */
    int id = sys_number_in(getenv(AFL_MAP_VARIABLE));
    struct shmid_ds segment = { 0 };
    if (id < 0 || sys_call(SYS_shmctl, id, IPC_STAT, &segment) < 0 ||
        segment.shm_segsz < CHUNK_MAX_COUNTERS)
        return NULL;

    *layout = (struct layout){ .table = sys_map(sizeof *layout->table, MAP_SHARED),
                               .edges = attach_segment(id),
                               .edge_room = (uint32_t)MIN(segment.shm_segsz, MAP_MAX_EDGES) };
    map = layout;
    selection = sys_map(offsetof(struct selection, edges) + layout->edge_room, MAP_SHARED);
    return layout->table && layout->edges ? &parent : NULL;
}
