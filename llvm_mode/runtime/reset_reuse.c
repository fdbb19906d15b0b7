#include "llvm_mode/runtime/reset_reuse.h"

#ifdef __x86_64__

#include <sys/mman.h>

/* In use, in all that is kept. They are zeroed after each run, and count against -m. */
#define REUSE_MAX_PAGES ((8u << 20) / PAGE_BYTES)

static bool protect(struct range range, long access)
{
    return sys_call(SYS_mprotect, range.start, range.end - range.start, access) == 0;
}

static void unmap(struct range range)
{
    sys_call(SYS_munmap, range.start, range.end - range.start);
}

static bool are_equal(struct range a, struct range b)
{
    return a.start == b.start && a.end == b.end;
}

static struct kept take(struct reuse *reuse, size_t index)
{
    struct kept kept = reuse->kept[index];
    reuse->kept[index] = reuse->kept[--reuse->kept_count];
    reuse->kept_pages -= kept.page_count;
    return kept;
}

static void unmap_all(struct reuse *reuse)
{
    while (reuse->kept_count > 0)
        unmap(take(reuse, 0).range);
}

/* A step that differs from the last run's outdates those after it. */
static void note(struct reuse *reuse, struct layout_step step)
{
    reuse->has_lost_track |= reuse->next_step == REUSE_MAX_STEPS;
    if (reuse->has_lost_track)
        return;
    struct layout_step *known = &reuse->steps[reuse->next_step++];
    if (reuse->next_step > reuse->step_count || known->flags != step.flags ||
        !are_equal(known->range, step.range))
        reuse->step_count = reuse->next_step;
    *known = step;
}

static bool map_at(struct reuse *reuse, struct range range, long access, long flags)
{
    for (size_t i = reuse->kept_count; i-- > 0;) {
        if (!ranges_overlap(reuse->kept[i].range, range))
            continue;
        struct kept kept = take(reuse, i);
        if (are_equal(kept.range, range) && (access == PROT_NONE || protect(range, access))) {
            reuse->pages->explained_faults -= kept.page_count; /* they will be counted again */
            return true;
        }
        unmap(kept.range);
    }
    size_t size = range.end - range.start;
    if (sys_call(SYS_mmap, range.start, size, access, flags | MAP_FIXED_NOREPLACE, -1, 0) < 0)
        return false;

    /* The kernel would join and split like neighbours at every change of protection. */
    if (reuse->next_step % 2)
        sys_call(SYS_madvise, range.start, size, MADV_RANDOM);
    return true;
}

static bool is_plain(const long *args)
{
    return !args[0] && (args[2] == PROT_NONE || args[2] == (PROT_READ | PROT_WRITE)) &&
           (args[3] & ~(MAP_STACK | MAP_NORESERVE)) == (MAP_PRIVATE | MAP_ANONYMOUS) && !args[5];
}

bool reuse_map(struct reuse *reuse, struct call *call)
{
    const long *args = call->args;
    size_t size = page_ceiling((uintptr_t)args[1]);
    const struct layout_step *known = &reuse->steps[reuse->next_step];
    reuse->has_lost_track |= !is_plain(args);
    bool repeats = !reuse->has_lost_track && reuse->next_step < reuse->step_count &&
                   known->flags == args[3] && known->range.end - known->range.start == size &&
                   map_at(reuse, known->range, args[2], args[3]);
    if (repeats) {
        call->result = (long)known->range.start;
    } else {
        unmap_all(reuse);
        call_perform(call);
    }
    uintptr_t start = (uintptr_t)call->result;
    if (call->result >= 0)
        note(reuse, (struct layout_step){ { start, start + size }, args[3] });
    return repeats;
}

void reuse_note_unmap(struct reuse *reuse, struct range range)
{
    note(reuse, (struct layout_step){ .range = range });
}

void reuse_keep(struct reuse *reuse, struct range range, bool is_writable)
{
    size_t count = 0;
    if (reuse->kept_count < REUSE_MAX_STEPS &&
        (is_writable || protect(range, PROT_READ | PROT_WRITE)) &&
        pages_clear(reuse->pages, range, REUSE_MAX_PAGES - reuse->kept_pages, &count) &&
        protect(range, PROT_NONE)) {
        reuse->kept[reuse->kept_count++] = (struct kept){ range, count };
        reuse->kept_pages += count;
    } else {
        unmap(range);
    }
}

void reuse_lose_track(struct reuse *reuse)
{
    reuse->has_lost_track = true;
    unmap_all(reuse);
}

bool reuse_keeps_any_of(const struct reuse *reuse, struct range range)
{
    for (size_t i = 0; i < reuse->kept_count; i++)
        if (ranges_overlap(reuse->kept[i].range, range))
            return true;
    return false;
}

void reuse_end_run(struct reuse *reuse)
{
    reuse->has_lost_track = false;
    reuse->next_step = 0;
}

#endif
