#include "llvm_mode/runtime/reset_mappings.h"

#ifdef __x86_64__

#include <sys/mman.h>

#include "base/numbers.h"

/* A mapping up to this size, such as the input's, may be faulted in when it is made. */
#define RESET_FAULT_IN_BYTES (1 << 20)

static struct range range_at(long start, long size)
{
    return (struct range){ (uintptr_t)start, page_ceiling((uintptr_t)start + (uintptr_t)size) };
}

static struct own_mapping *find_own(struct mappings *mappings, struct range range)
{
    for (size_t i = mappings->count; i-- > 0;)
        if (range_contains(mappings->list[i].range, range))
            return &mappings->list[i];
    return NULL;
}

/* A mapping that is only partly gone stays listed: whatever fills the hole is the run's too. */
static void forget(struct mappings *mappings, struct own_mapping *own, struct range gone)
{
    if (range_contains(gone, own->range))
        *own = mappings->list[--mappings->count];
}

static bool map_and_note(struct mappings *mappings, struct call *call, long size,
                         struct own_mapping own)
{
    if (mappings->count == RESET_MAX_MAPPINGS)
        return false;
    if (call->number == SYS_mmap && !own.was_reserved)
        own.is_reusable = reuse_map(&mappings->reuse, call);
    else
        call_perform(call);
    own.range = range_at(call->result, size);
    if (call->result >= 0)
        mappings->list[mappings->count++] = own;
    return true;
}

/* Some faults cannot be counted afterwards: those in files, and in an allocator's reserved room,
 * where it reads a block's header before writing it. */
static bool map_anew(struct mappings *mappings, struct call *call, bool was_reserved)
{
    long size = call->args[1];
    bool is_read_file = call->args[2] == PROT_READ && !(call->args[3] & MAP_ANONYMOUS);
    struct own_mapping own = { .was_reserved = was_reserved,
                               .is_writable = call->args[2] & PROT_WRITE,
                               .was_faulted_in =
                                   (is_read_file || was_reserved) && size <= RESET_FAULT_IN_BYTES };
    if (!map_and_note(mappings, call, size, own))
        return false;
    if (call->result >= 0 && own.was_faulted_in)
        pages_fault_in(mappings->pages, range_at(call->result, size), !is_read_file);
    return true;
}

static long unmap(struct mappings *mappings, const struct own_mapping *own, struct range range)
{
    if (own->is_reusable) {
        reuse_keep(&mappings->reuse, range, own->is_writable);
        return 0;
    }
    if (!own->was_faulted_in)
        pages_explain_faults(mappings->pages, range);
    return sys_call(SYS_munmap, range.start, range.end - range.start);
}

static bool reserve_again(struct range range)
{
    return sys_call(SYS_mmap, range.start, range.end - range.start, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) >= 0;
}

static bool serve_mmap(struct mappings *mappings, struct call *call, struct range range)
{
    long access = call->args[2];
    long flags = call->args[3];
    /* The first outgrows its range, and the second takes one fault for many pages. */
    if (flags & (MAP_GROWSDOWN | MAP_HUGETLB))
        return false;
    if (!(flags & MAP_FIXED))
        return map_anew(mappings, call, false);
    if (find_own(mappings, range))
        return call_perform(call);
    if (regions_contain(&mappings->pages->snapshot->reserved, range))
        return map_anew(mappings, call, true);

    /* Sanitizers clear their shadow by mapping over it. */
    call->result = call->args[0];
    return access == (PROT_READ | PROT_WRITE) && (flags & MAP_ANONYMOUS) && (flags & MAP_PRIVATE) &&
           pages_discard(mappings->pages, range);
}

static bool serve_mremap(struct mappings *mappings, struct call *call, struct range range)
{
    struct own_mapping *own = find_own(mappings, range);
    if (!own || own->was_reserved || (call->args[3] & ~MREMAP_MAYMOVE) ||
        !map_and_note(mappings, call, call->args[2], *own))
        return false;
    if (call->result >= 0)
        forget(mappings, own, range);
    return true;
}

/* libc discards an ending thread's stack together with its guard, which holds nothing. */
static struct range without_guard(const struct mappings *mappings, struct range range)
{
    struct range guard = { range.start, range.start + PAGE_BYTES };
    for (size_t i = 0; i < mappings->count; i++)
        if (ranges_overlap(mappings->list[i].range, guard))
            return range;
    if (guard.end < range.end && regions_contain(&mappings->pages->snapshot->reserved, guard))
        range.start = guard.end;
    return range;
}

static bool serve_madvise(struct mappings *mappings, struct call *call, struct range range)
{
    if (find_own(mappings, range))
        return call_perform(call);
    call->result = 0;
    switch (call->args[2]) {
    case MADV_DONTNEED:
        return pages_discard(mappings->pages, without_guard(mappings, range));
    case MADV_NORMAL:
    case MADV_RANDOM:
    case MADV_SEQUENTIAL:
    case MADV_WILLNEED:
    case MADV_HUGEPAGE:
    case MADV_NOHUGEPAGE:
    case MADV_DONTDUMP:
    case MADV_DODUMP:
        return true; /* mere hints */
    default:
        return false;
    }
}

/* For munmap and mprotect, on memory from before the run. */
static bool cover(struct mappings *mappings, struct call *call, struct range range)
{
    const struct snapshot *snapshot = mappings->pages->snapshot;
    bool unmaps = call->number == SYS_munmap;
    if (!unmaps && regions_contain(&snapshot->reserved, range) &&
        mappings->count < RESET_MAX_MAPPINGS) {
        mappings->list[mappings->count++] =
            (struct own_mapping){ .range = range, .was_reserved = true };
        return call_perform(call);
    }
    if (!regions_contain(&snapshot->writable, range) ||
        regions_overlap(&snapshot->of_code, range) ||
        mappings->covered_count == RESET_MAX_COVERED ||
        call->args[2] & (unmaps ? 0 : PROT_GROWSDOWN))
        return false;
    mappings->covered[mappings->covered_count++] = (struct covered){ range, unmaps };
    call->result = sys_call(SYS_mprotect, range.start, range.end - range.start,
                            unmaps ? PROT_NONE : call->args[2]);
    return true;
}

/* Only protecting or unmapping what is merely protected does what it would in a fork. */
static bool meets_covered(const struct mappings *mappings, const struct call *call,
                          struct range range)
{
    bool covers = call->number == SYS_munmap || call->number == SYS_mprotect;
    for (size_t i = 0; i < mappings->covered_count; i++)
        if (ranges_overlap(mappings->covered[i].range, range) &&
            (mappings->covered[i].is_unmapped || !covers))
            return true;
    return false;
}

static bool grow_heap(struct mappings *mappings, uintptr_t from, uintptr_t to)
{
    if (to > mappings->kernels_break) {
        if ((uintptr_t)sys_call(SYS_brk, to) != to)
            return false;
        mappings->kernels_break = to;
    }
    return sys_call(SYS_mprotect, from, to - from, PROT_READ | PROT_WRITE) == 0;
}

static bool shrink_heap(struct mappings *mappings, uintptr_t from, uintptr_t to)
{
    uintptr_t kept_end = to + RESET_ZEROED_BYTES;
    if (mappings->kernels_break > kept_end) {
        if ((uintptr_t)sys_call(SYS_brk, kept_end) != kept_end)
            return false;
        mappings->kernels_break = kept_end;
    }
    size_t size = MIN(from, kept_end) - to;
    zero_bytes(to, size);
    return sys_call(SYS_mprotect, to, size, PROT_NONE) == 0;
}

static bool set_break(struct mappings *mappings, uintptr_t wanted)
{
    uintptr_t from = page_ceiling(mappings->runs_break);
    uintptr_t to = page_ceiling(wanted);
    if (wanted < mappings->first_break || to < wanted ||
        (to > from && !grow_heap(mappings, from, to)) ||
        (to < from && !shrink_heap(mappings, from, to)))
        return false;
    mappings->runs_break = wanted;
    return true;
}

void mappings_begin(struct mappings *mappings, struct pages *pages)
{
    mappings->pages = mappings->reuse.pages = pages;
    mappings->first_break = (uintptr_t)sys_call(SYS_brk, 0);
    mappings->runs_break = mappings->first_break;
    mappings->kernels_break = page_ceiling(mappings->first_break);
}

/* For a call on a range that it names: what does it leave of the chance to reuse mappings? */
static void review_reuse(struct mappings *mappings, const struct call *call, struct range range)
{
    struct own_mapping *own = find_own(mappings, range);
    bool unmaps = call->number == SYS_munmap;
    bool unmaps_whole = unmaps && own && range_contains(range, own->range);
    if (call->number == SYS_mremap || (unmaps && own && !unmaps_whole) ||
        reuse_keeps_any_of(&mappings->reuse, range))
        reuse_lose_track(&mappings->reuse);
    if (!own)
        return;
    if (unmaps_whole)
        reuse_note_unmap(&mappings->reuse, range);
    else if (call->number == SYS_mprotect)
        own->is_writable &= call->args[2] == (PROT_READ | PROT_WRITE);
    else if (call->number != SYS_madvise || call->args[2] != MADV_DONTNEED)
        own->is_reusable = false;
}

bool mappings_serve(struct mappings *mappings, struct call *call)
{
    struct range range = range_at(call->args[0], call->args[1]);
    if (call->number != SYS_brk && call->args[0]) {
        if (meets_covered(mappings, call, range))
            return false;
        review_reuse(mappings, call, range);
    }
    switch (call->number) {
    case SYS_brk:
        if (call->args[0] && !set_break(mappings, (uintptr_t)call->args[0]))
            return false;
        call->result = (long)mappings->runs_break;
        return true;
    case SYS_mmap:
        return serve_mmap(mappings, call, range);
    case SYS_mremap:
        return serve_mremap(mappings, call, range);
    case SYS_madvise:
        return serve_madvise(mappings, call, range);
    default:
        break;
    }

    if (range.start == range.end || range.start != page_floor(range.start) ||
        call->number == SYS_msync || call->number == SYS_mincore)
        return call_perform(call);
    struct own_mapping *own = find_own(mappings, range);
    if (!own)
        return cover(mappings, call, range);
    if (call->number != SYS_munmap)
        return call_perform(call);
    if (own->was_reserved)
        return false;
    call->result = unmap(mappings, own, range);
    forget(mappings, own, range);
    return call->result == 0;
}

void mappings_release(struct mappings *mappings)
{
    reuse_lose_track(&mappings->reuse);
    sys_call(SYS_brk, mappings->runs_break);
    for (size_t i = 0; i < mappings->covered_count; i++) {
        struct covered covered = mappings->covered[i];
        if (covered.is_unmapped)
            sys_call(SYS_munmap, covered.range.start, covered.range.end - covered.range.start);
    }
}

bool mappings_undo(struct mappings *mappings)
{
    for (size_t i = 0; i < mappings->count; i++) {
        struct own_mapping own = mappings->list[i];
        if (own.was_reserved ? !reserve_again(own.range) : unmap(mappings, &own, own.range) < 0)
            return false;
    }
    mappings->count = 0;
    reuse_end_run(&mappings->reuse);
    while (mappings->covered_count > 0) {
        struct range range = mappings->covered[--mappings->covered_count].range;
        if (sys_call(SYS_mprotect, range.start, range.end - range.start, PROT_READ | PROT_WRITE) <
            0)
            return false;
    }
    return set_break(mappings, mappings->first_break);
}

#endif
