/* Asks the kernel which pages exist and which this process has written, through
 * /proc/self/pagemap. It needs no privilege. */
#ifndef MOBFUZZ_RUNTIME_RESET_PAGEMAP_H
#define MOBFUZZ_RUNTIME_RESET_PAGEMAP_H

#include <stdbool.h>
#include <stdint.h>

#define PAGE_BYTES UINT64_C(4096)

struct range {
    uintptr_t start;
    uintptr_t end;
};

static inline uintptr_t page_floor(uintptr_t address)
{
    return address & ~(PAGE_BYTES - 1);
}

static inline uintptr_t page_ceiling(uintptr_t address)
{
    return page_floor(address + PAGE_BYTES - 1);
}

static inline bool range_contains(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.start <= inner.end && inner.end <= outer.end;
}

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

enum page_kind {
    PAGES_IN_USE,    /* in memory or in swap */
    PAGES_ANONYMOUS, /* in memory and no file's, so that each took a fault of its own */
    PAGES_OWN, /* no longer shared with the parent: all that a forked child has ever written */
};

/* Returns a descriptor, or minus the error number. */
int pagemap_open(void);

/* Calls visit for each such page in the range, in ascending order. False if the kernel cannot
 * tell, or the range is too large to search on this kernel. */
bool pagemap_visit(int pagemap, struct range range, enum page_kind kind,
                   void (*visit)(void *context, uintptr_t page), void *context);

#endif
