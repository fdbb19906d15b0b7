/* The descriptors that the program had when the fork server started, and how a reset worker gets
 * back to them. */
#ifndef MOBFUZZ_RUNTIME_DESCRIPTORS_H
#define MOBFUZZ_RUNTIME_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "protocol/channel.h"

/* Each needs a spare copy among the private descriptors, beside the runtime's few others. */
#define DESCRIPTORS_MAX (PRIVATE_FD_COUNT - 8)

struct descriptor {
    int fd;
    int spare;       /* a worker's copy */
    int flags;       /* O_CLOEXEC or 0 */
    int64_t offset;  /* to return to before each run; -1 if there is none */
    bool is_changed; /* closed or replaced by the current run */
};

struct descriptors {
    int private_fd;
    bool is_complete;             /* false if there are too many, or /proc is missing */
    bool has_high_ones;           /* above the private ones, which are not listed */
    struct rlimit programs_limit; /* which a worker lowers */
    unsigned count;
    struct descriptor list[DESCRIPTORS_MAX]; /* by ascending number, all below private_fd */
};

void descriptors_list(struct descriptors *descriptors, const struct request *request,
                      int private_fd);

/* A file that the program opened before the server started shares its offset with every child.
 * One that it inherited is left alone, since someone else may be reading it too. */
void descriptors_rewind(const struct descriptors *descriptors);

/* Prepares a worker: makes the spares, and lowers the limit so that no run can get a private
 * number. */
bool descriptors_guard(struct descriptors *descriptors);

/* Takes the guard away again, and leaves the run's descriptors as they are. */
void descriptors_release(const struct descriptors *descriptors);

/* The first stretch of free numbers, which is where a run's own descriptors go. */
struct gap {
    int first;
    int end;
};
struct gap descriptors_first_gap(const struct descriptors *descriptors);

/* NULL if the program did not have it. */
struct descriptor *descriptors_find(struct descriptors *descriptors, int fd);

/* Closes what a run opened, and brings back what it closed or replaced. */
bool descriptors_restore(struct descriptors *descriptors);

#endif
