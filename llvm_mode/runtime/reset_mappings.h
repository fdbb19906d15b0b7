/* The mappings that a run makes, and the end of its heap. A run may do as it likes with its own
 * mappings, which are removed afterwards. The snapshot's data it may protect, discard or unmap. */
#ifndef MOBFUZZ_RUNTIME_RESET_MAPPINGS_H
#define MOBFUZZ_RUNTIME_RESET_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config.h"
#include "llvm_mode/runtime/reset_call.h"
#include "llvm_mode/runtime/reset_pages.h"
#include "llvm_mode/runtime/reset_reuse.h"

#define RESET_MAX_COVERED 64

struct mappings {
    struct pages *pages;
    size_t count;
    struct own_mapping {
        struct range range;
        bool was_reserved;
        bool was_faulted_in; /* so its faults are already explained */
        bool is_reusable;
        bool is_writable; /* certainly, and all of it */
    } list[RESET_MAX_MAPPINGS];

    /* Data of the snapshot that the run has protected. That stands in for unmapping it too. */
    size_t covered_count;
    struct covered {
        struct range range;
        bool is_unmapped;
    } covered[RESET_MAX_COVERED];

    /* The kernel's break stays up to RESET_ZEROED_BYTES above the run's, so that those pages need
     * not be faulted in again. They are zeroed and inaccessible. More would count against -m. */
    uintptr_t first_break;
    uintptr_t runs_break;
    uintptr_t kernels_break;

    struct reuse reuse;
};

void mappings_begin(struct mappings *mappings, struct pages *pages);

/* For mmap, munmap, mremap, mprotect, madvise, msync, mincore and brk. False if it cannot be
 * undone. */
bool mappings_serve(struct mappings *mappings, struct call *call);

bool mappings_undo(struct mappings *mappings);

/* Tells the kernel where the run's heap ends, and what it has unmapped. */
void mappings_release(struct mappings *mappings);

#endif
