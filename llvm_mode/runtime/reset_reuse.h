/* Keeps a run's large blocks and thread stacks for the next run. Mapping them, faulting their pages
 * in and unmapping them costs several times as much as zeroing and protecting them.
 *
 * They must lie where the kernel would put them, which depends only on what the run has mapped and
 * unmapped so far. So those steps are noted, and a run that repeats them gets the same addresses.
 * What is kept is inaccessible, and is really unmapped before the kernel has to choose again. */
#ifndef MOBFUZZ_RUNTIME_RESET_REUSE_H
#define MOBFUZZ_RUNTIME_RESET_REUSE_H

#include <stdbool.h>
#include <stddef.h>

#include "llvm_mode/runtime/reset_call.h"
#include "llvm_mode/runtime/reset_pages.h"

#define REUSE_MAX_STEPS 256

struct reuse {
    struct pages *pages;

    bool has_lost_track; /* of the current run */
    size_t next_step;
    size_t step_count;
    struct layout_step {
        struct range range;
        long flags; /* of mmap; 0 for munmap */
    } steps[REUSE_MAX_STEPS];

    size_t kept_pages;
    size_t kept_count;
    struct kept {
        struct range range;
        size_t page_count; /* in use, and all zero */
    } kept[REUSE_MAX_STEPS];
};

/* For an mmap that leaves the address to the kernel, and which this makes. Returns whether it has
 * repeated a step, so that the mapping is worth keeping. */
bool reuse_map(struct reuse *reuse, struct call *call);

/* The run unmaps the whole of one mapping. */
void reuse_note_unmap(struct reuse *reuse, struct range range);

/* Stands in for munmap, on a mapping of which only the contents and protection have changed. */
void reuse_keep(struct reuse *reuse, struct range range, bool is_writable);

/* Before any other call that changes or could see where mappings are. It lasts for the run. */
void reuse_lose_track(struct reuse *reuse);

bool reuse_keeps_any_of(const struct reuse *reuse, struct range range);

void reuse_end_run(struct reuse *reuse);

#endif
