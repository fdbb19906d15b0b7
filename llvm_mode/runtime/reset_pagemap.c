#include "llvm_mode/runtime/reset_pagemap.h"

#include <fcntl.h>
#include <linux/ioctl.h>

#include "base/numbers.h"
#include "config.h"
#include "protocol/syscall.h"

/* Reading pagemap costs a few nanoseconds for every page, used or not, so larger regions are first
 * searched for pages in use. Finds this close together are then read in one call. A kernel that
 * cannot search (before 6.7) reads regions up to the last size, and beyond it uses fork. */
#define RESET_SCAN_FROM_BYTES        (4u << 20)
#define RESET_SCAN_GAP_BYTES         (256u << 10)
#define RESET_MAX_PLAIN_SEARCH_BYTES (1u << 30)

#define ENTRY_EXCLUSIVE (UINT64_C(1) << 56)
#define ENTRY_GUARD     (UINT64_C(1) << 58) /* of a thread's stack, which shows as in swap */
#define ENTRY_FILE      (UINT64_C(1) << 61)
#define ENTRY_SWAPPED   (UINT64_C(1) << 62)
#define ENTRY_PRESENT   (UINT64_C(1) << 63)

/* Linux 6.7's PAGEMAP_SCAN, which older headers lack. It skips empty page tables, so it can search
 * a sanitizer's terabytes of shadow memory. */
struct scan_request {
    uint64_t size, flags, start, end, walk_end, found, found_room, max_pages;
    uint64_t inverted, all_of, any_of, returned;
};
struct scan_result {
    uint64_t start, end, categories;
};
#define SCAN_IOCTL   _IOWR('f', 16, struct scan_request)
#define SCAN_PRESENT (1u << 3)
#define SCAN_SWAPPED (1u << 4)

struct visitor {
    enum page_kind kind;
    void (*visit)(void *context, uintptr_t page);
    void *context;
};

int pagemap_open(void)
{
    return (int)sys_call(SYS_openat, AT_FDCWD, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

static bool is_of_kind(uint64_t entry, enum page_kind kind)
{
    if (kind == PAGES_ANONYMOUS)
        return (entry & (ENTRY_PRESENT | ENTRY_FILE)) == ENTRY_PRESENT;

    /* A page in swap no longer shows who owns it, so it counts as written. */
    if (entry & ENTRY_SWAPPED)
        return !(entry & ENTRY_GUARD);
    if (kind == PAGES_IN_USE)
        return entry & ENTRY_PRESENT;
    return (entry & (ENTRY_EXCLUSIVE | ENTRY_FILE)) == ENTRY_EXCLUSIVE;
}

static bool read_entries(int pagemap, struct range range, const struct visitor *visitor)
{
    uint64_t entries[512];
    for (uintptr_t page = range.start; page < range.end;) {
        size_t wanted = MIN(sizeof entries, (range.end - page) / PAGE_BYTES * sizeof *entries);
        long size =
            sys_call(SYS_pread64, pagemap, entries, wanted, page / PAGE_BYTES * sizeof *entries);
        if (size <= 0)
            return false;
        for (size_t i = 0; i < (size_t)size / sizeof *entries; i++, page += PAGE_BYTES)
            if (is_of_kind(entries[i], visitor->kind))
                visitor->visit(visitor->context, page);
    }
    return true;
}

static bool scan_entries(int pagemap, struct range range, const struct visitor *visitor)
{
    struct scan_result found[128];
    while (range.start < range.end) {
        struct scan_request request = { .size = sizeof request,
                                        .start = range.start,
                                        .end = range.end,
                                        .found = (uintptr_t)found,
                                        .found_room = sizeof found / sizeof *found,
                                        .any_of = SCAN_PRESENT | SCAN_SWAPPED,
                                        .returned = SCAN_PRESENT };
        long count = sys_call(SYS_ioctl, pagemap, SCAN_IOCTL, &request);
        if (count < 0)
            return range.end - range.start <= RESET_MAX_PLAIN_SEARCH_BYTES &&
                   read_entries(pagemap, range, visitor);

        for (long i = 0; i < count; i++) {
            struct range stretch = { found[i].start, found[i].end };
            while (i + 1 < count && found[i + 1].start - stretch.end <= RESET_SCAN_GAP_BYTES)
                stretch.end = found[++i].end;
            if (!read_entries(pagemap, stretch, visitor))
                return false;
        }
        range.start = request.walk_end;
    }
    return true;
}

bool pagemap_visit(int pagemap, struct range range, enum page_kind kind,
                   void (*visit)(void *context, uintptr_t page), void *context)
{
    struct visitor visitor = { kind, visit, context };
    return range.end - range.start > RESET_SCAN_FROM_BYTES ? scan_entries(pagemap, range, &visitor)
                                                           : read_entries(pagemap, range, &visitor);
}
