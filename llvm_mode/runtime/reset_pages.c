#include "llvm_mode/runtime/reset_pages.h"

#ifdef __x86_64__

#include <sys/mman.h>
#include <sys/resource.h>

#include "base/numbers.h"
#include "protocol/syscall.h"

/* Not memcpy, which a sanitizer would check against the very shadow that is being restored. */
void copy_bytes(uintptr_t start, const void *source, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(start), "+S"(source), "+c"(size) : : "memory");
}

void zero_bytes(uintptr_t start, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(start), "+c"(size) : "a"(0) : "memory");
}

static uint64_t count_faults(void)
{
    struct rusage usage;
    sys_call(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

static const uint8_t *find_in(const struct image *image, uintptr_t page)
{
    size_t index = image_search(image, page);
    bool is_there = index < image->count && image->addresses[index] == page;
    return is_there ? image->pages + index * PAGE_BYTES : NULL;
}

static bool continues(const struct stretch *stretch, uintptr_t page, const uint8_t *original)
{
    return page == stretch->start + stretch->size &&
           original == (stretch->original ? stretch->original + stretch->size : NULL);
}

static void keep_page(void *context, uintptr_t page)
{
    struct pages *pages = context;
    const uint8_t *original = find_in(&pages->at_start, page);
    if (!original)
        original = find_in(&pages->snapshot->image, page);

    pages->page_count++;
    size_t count = pages->stretch_count;
    if (count >= RESET_MAX_STRETCHES)
        pages->stretch_count++;
    else if (count > 0 && continues(&pages->stretches[count - 1], page, original))
        pages->stretches[count - 1].size += PAGE_BYTES;
    else
        pages->stretches[pages->stretch_count++] = (struct stretch){ page, PAGE_BYTES, original };
}

static void give_back(struct range range)
{
    sys_call(SYS_madvise, range.start, range.end - range.start, MADV_DONTNEED);
}

static bool list_own_pages(struct pages *pages)
{
    const struct regions *writable = &pages->snapshot->writable;
    pages->page_count = 0;
    pages->stretch_count = 0;
    for (size_t i = 0; i < writable->count; i++)
        if (!pagemap_visit(pages->pagemap, writable->list[i], PAGES_OWN, keep_page, pages))
            return false;
    return pages->stretch_count <= RESET_MAX_STRETCHES;
}

static void copy_back(const struct pages *pages)
{
    for (size_t i = 0; i < pages->stretch_count; i++) {
        const struct stretch *stretch = &pages->stretches[i];
        if (stretch->original)
            copy_bytes(stretch->start, stretch->original, stretch->size);
        else
            zero_bytes(stretch->start, stretch->size);
    }
}

bool pages_begin(struct pages *pages, const struct snapshot *snapshot, int private_fd)
{
    pages->snapshot = snapshot;
    pages->pagemap = sys_move_descriptor(pagemap_open(), private_fd);
    give_back(snapshot->deep_stack);

    /* The worker has certainly written its stack. A kernel that shows nothing cannot be used. */
    return pages->pagemap >= 0 && image_of_own_pages(&pages->at_start, snapshot, pages->pagemap) &&
           pages->at_start.count > 0 && count_faults() > 0;
}

bool pages_restore(struct pages *pages)
{
    uint64_t faults = count_faults();
    bool has_faulted = faults != pages->explained_faults;
    if (has_faulted) {
        pages_explain_faults(pages, pages->snapshot->deep_stack);
        give_back(pages->snapshot->deep_stack);
    }
    if (faults != pages->explained_faults && !list_own_pages(pages))
        return false;
    copy_back(pages);
    if (has_faulted)
        pages->explained_faults = count_faults();
    return true;
}

static void explain_fault(void *context, uintptr_t page)
{
    (void)page;
    ((struct pages *)context)->explained_faults++;
}

void pages_explain_faults(struct pages *pages, struct range range)
{
    pagemap_visit(pages->pagemap, range, PAGES_ANONYMOUS, explain_fault, pages);
}

struct clearing {
    size_t count;
    size_t most;
};

static void clear_page(void *context, uintptr_t page)
{
    struct clearing *clearing = context;
    if (++clearing->count <= clearing->most)
        zero_bytes(page, PAGE_BYTES);
}

bool pages_clear(struct pages *pages, struct range range, size_t most, size_t *count)
{
    struct clearing clearing = { .most = most };
    bool is_whole = pagemap_visit(pages->pagemap, range, PAGES_IN_USE, clear_page, &clearing);
    pages->explained_faults += *count = clearing.count;
    return is_whole && clearing.count <= most;
}

void pages_fault_in(struct pages *pages, struct range range, bool for_writing)
{
    uint64_t before = count_faults();
    sys_call(SYS_madvise, range.start, range.end - range.start,
             for_writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
    pages->explained_faults += count_faults() - before;
}

static uintptr_t next_page_in(const struct image *image, struct range range)
{
    size_t index = image_search(image, range.start);
    return index < image->count ? MIN(image->addresses[index], range.end) : range.end;
}

bool pages_discard(const struct pages *pages, struct range range)
{
    const struct snapshot *snapshot = pages->snapshot;
    if (range.start != page_floor(range.start) || !regions_contain(&snapshot->writable, range) ||
        regions_overlap(&snapshot->of_files, range))
        return false;
    if (range.end - range.start <= RESET_ZEROED_BYTES) {
        zero_bytes(range.start, range.end - range.start);
        return true;
    }

    /* A page that is given back is no longer the worker's own, and would stay zero. */
    while (range.start < range.end) {
        uintptr_t kept =
            MIN(next_page_in(&snapshot->image, range), next_page_in(&pages->at_start, range));
        if (kept > range.start)
            give_back((struct range){ range.start, kept });
        if (kept < range.end)
            zero_bytes(kept, PAGE_BYTES);
        range.start = kept + PAGE_BYTES;
    }
    return true;
}

#endif
