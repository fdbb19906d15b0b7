#include "executor/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/numbers.h"
#include "protocol/afl.h"
#include "protocol/syscall.h"

#define HEADLINE "Unable to create shared memory"

/* The channel and the input file. With no room for reset's spares as well, runs use fork. */
#define LEAST_PRIVATE_FDS 2

/* Returns -1 if the hard limit leaves no room above AFL's descriptors. */
static int choose_private_fd(void)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    int end = (int)MIN(limit.rlim_max, PRIVATE_FD_END);
    if (limit.rlim_cur < (rlim_t)end) {
        limit.rlim_cur = (rlim_t)end;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    int private_fd = MAX(end - PRIVATE_FD_COUNT, AFL_STATUS_FD + 1);
    return end - private_fd >= LEAST_PRIVATE_FDS ? private_fd : -1;
}

static bool create_channel(struct shared_memory *memory, struct error *err)
{
    int private_fd = choose_private_fd();
    if (private_fd < 0) {
        errno = EMFILE;
        error_from_errno(err, HEADLINE, "use descriptors above %d", AFL_STATUS_FD);
        return error_remedy(err, "start from a shell whose ulimit -Hn is 256 or more");
    }

    /* Sealed, since a target that shrank the file would crash the fuzzer. */
    int fd = memfd_create("mobfuzz", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *channel = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, sizeof(struct channel)) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        channel = mmap(NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (channel == MAP_FAILED) {
        error_from_errno(err, HEADLINE, "make a memory file of %zu MiB",
                         sizeof(struct channel) >> 20);
        close(fd);
        return false;
    }
    memory->channel = channel;
    memory->channel->request.version = CHANNEL_VERSION;
    memory->channel_fd = sys_move_descriptor(fd, private_fd);
    errno = -memory->channel_fd;
    return memory->channel_fd >= 0 || error_from_errno(err, HEADLINE, "move its descriptor");
}

/* Linux lets the target attach to a segment that is already marked for removal. */
static bool create_segment(struct segment *segment, size_t size, struct error *err)
{
    segment->id = shmget(IPC_PRIVATE, size, IPC_CREAT | 0600);
    void *bytes = shmat(segment->id, NULL, 0);
    if ((intptr_t)bytes == -1) {
        error_from_errno(err, HEADLINE, "make a System V segment of %zu bytes", size);
        error_remedy(err, "see with ipcs -m whether other programs have used up the limit");
    } else {
        segment->bytes = bytes;
    }
    shmctl(segment->id, IPC_RMID, NULL);
    return segment->bytes != NULL;
}

bool shared_memory_create(struct shared_memory *memory, struct error *err)
{
    *memory = (struct shared_memory){ 0 };
    return create_channel(memory, err) && create_segment(&memory->afl_map, MAP_MAX_EDGES, err) &&
           create_segment(&memory->afl_input, sizeof(uint32_t) + AFL_INPUT_BYTES, err);
}

void shared_memory_free(struct shared_memory *memory)
{
    if (memory->channel) {
        munmap(memory->channel, sizeof *memory->channel);
        close(memory->channel_fd);
    }
    if (memory->afl_map.bytes)
        shmdt(memory->afl_map.bytes);
    if (memory->afl_input.bytes)
        shmdt(memory->afl_input.bytes);
}
