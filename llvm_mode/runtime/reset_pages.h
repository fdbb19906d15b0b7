/* Restores a worker's memory between runs.
 *
 * Copying all writable memory back would lose to fork on any large program. But a forked child
 * takes a page fault on its first write to each page, and from then on the kernel shows that page
 * as its own. So the worker keeps a list of its own pages, restores those, and looks for more only
 * after a run with a fault that its own mappings do not explain. */
#ifndef MOBFUZZ_RUNTIME_RESET_PAGES_H
#define MOBFUZZ_RUNTIME_RESET_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config.h"
#include "llvm_mode/runtime/reset_snapshot.h"

/* Up to here, zeroing memory is cheaper than giving it back and faulting it in again. */
#define RESET_ZEROED_BYTES (2u << 20)

/* Separate stretches of written pages in a worker, and live mappings in a run. */
#define RESET_MAX_STRETCHES 16384
#define RESET_MAX_MAPPINGS  1024

struct pages {
    const struct snapshot *snapshot;
    struct image at_start; /* what the fork and the worker's own set-up wrote */
    int pagemap;
    uint64_t explained_faults;

    size_t page_count;
    size_t stretch_count; /* may pass the list's size, and then the worker is spent */
    struct stretch {
        uintptr_t start;
        size_t size;
        const uint8_t *original; /* NULL for zeroes */
    } stretches[RESET_MAX_STRETCHES];
};

/* Takes the memory as it is now for the state to return to. Call it from another stack. */
bool pages_begin(struct pages *pages, const struct snapshot *snapshot, int private_fd);

/* False if the memory can no longer be restored. */
bool pages_restore(struct pages *pages);

/* Before a run's own mapping goes: each anonymous page there took a fault. */
void pages_explain_faults(struct pages *pages, struct range range);

/* The same, and zeroes the pages that are in use, so that the mapping can stay. False if they are
 * more than most, or cannot be found. */
bool pages_clear(struct pages *pages, struct range range, size_t most, size_t *count);

/* Faults in a run's own new mapping now, where the faults can be counted. One that is faulted in
 * for writing must not go to pages_explain_faults as well. */
void pages_fault_in(struct pages *pages, struct range range, bool for_writing);

/* Makes anonymous memory of the snapshot read as zeroes, as MADV_DONTNEED would, in a way that
 * pages_restore can undo. False if the range is anything else. */
bool pages_discard(const struct pages *pages, struct range range);

/* memcpy, and memset to zero, unseen by sanitizers. */
void copy_bytes(uintptr_t start, const void *source, size_t size);
void zero_bytes(uintptr_t start, size_t size);

#endif
