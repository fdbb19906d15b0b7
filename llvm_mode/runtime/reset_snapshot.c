#include "llvm_mode/runtime/reset_snapshot.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/numbers.h"
#include "config.h"
#include "protocol/syscall.h"

/* Stack that is restored by copying. Anything deeper is rare, and goes back to the kernel. */
#define RESET_KEPT_STACK_BYTES (256u << 10)

#define MAPS_TEXT_BYTES (2u << 20)

/* One line of /proc/self/maps. */
struct mapping {
    struct range range;
    const char *access; /* such as "rw-p" */
    bool is_of_file;
    bool is_stack;
};

static const char *after(const char *text, char separator)
{
    while (*text && *text++ != separator)
        continue;
    return text;
}

static uintptr_t hex_at(const char *text)
{
    uintptr_t value = 0;
    for (; *text > '-'; text++)
        value = 16 * value + (uintptr_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return value;
}

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

/* The fields are start-end, access, offset, device, inode and name. */
static struct mapping parse_mapping(const char *line)
{
    const char *access = after(line, ' ');
    const char *inode = after(after(after(access, ' '), ' '), ' ');
    const char *name = after(inode, ' ');
    while (*name == ' ')
        name++;
    return (struct mapping){ .range = { hex_at(line), hex_at(after(line, '-')) },
                             .access = access,
                             .is_of_file = *inode != '0',
                             .is_stack = starts_with(name, "[stack]") };
}

static bool add_region(struct regions *regions, struct range range)
{
    if (regions->count > 0 && regions->list[regions->count - 1].end == range.start) {
        regions->list[regions->count - 1].end = range.end;
        return true;
    }
    if (regions->count == SNAPSHOT_MAX_REGIONS)
        return false;
    regions->list[regions->count++] = range;
    return true;
}

/* The stack's top is restored like any other memory. What lies deeper is given back to the kernel,
 * so that one deep recursion does not slow every later run. Returns the top part. */
static struct range split_stack(struct snapshot *snapshot, struct range stack, uintptr_t below)
{
    struct rlimit limit = { 0 };
    sys_call(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    uintptr_t floor = page_floor(stack.end - MIN(limit.rlim_cur, stack.end - below));
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t in_use = here >= stack.start && here < stack.end ? page_floor(here) : stack.start;

    stack.start = MAX(floor, in_use - RESET_KEPT_STACK_BYTES);
    snapshot->deep_stack = (struct range){ floor, stack.start };
    return stack;
}

static bool add_mapping(struct snapshot *snapshot, struct mapping mapping, uintptr_t previous_end)
{
    if (starts_with(mapping.access, "---p") && !mapping.is_of_file)
        return add_region(&snapshot->reserved, mapping.range);
    if (mapping.access[1] != 'w' || mapping.access[3] != 'p')
        return true;
    if (mapping.is_stack)
        mapping.range = split_stack(snapshot, mapping.range, previous_end);
    return add_region(&snapshot->writable, mapping.range) &&
           (mapping.access[2] != 'x' || add_region(&snapshot->of_code, mapping.range)) &&
           (!mapping.is_of_file || add_region(&snapshot->of_files, mapping.range));
}

static bool read_mappings(struct snapshot *snapshot)
{
    char *text = sys_map_aside(MAPS_TEXT_BYTES, MAP_SHARED);
    if (!text)
        return false;
    long fd = sys_call(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
    size_t size = 0;
    for (long count; (count = sys_call(SYS_read, fd, text + size, MAPS_TEXT_BYTES - size)) > 0;)
        size += (size_t)count;
    sys_call(SYS_close, fd);

    bool is_whole = size > 0 && size < MAPS_TEXT_BYTES;
    uintptr_t previous_end = 0;
    for (const char *line = text; is_whole && *line; line = after(line, '\n')) {
        struct mapping mapping = parse_mapping(line);
        is_whole = add_mapping(snapshot, mapping, previous_end);
        previous_end = mapping.range.end;
    }
    sys_unmap(text, MAPS_TEXT_BYTES);
    return is_whole;
}

/* Counts pages, and notes the addresses of as many as there is room for. */
struct page_list {
    uintptr_t *addresses;
    size_t room;
    size_t count;
};

static void list_page(void *context, uintptr_t page)
{
    struct page_list *list = context;
    if (list->count < list->room)
        list->addresses[list->count] = page;
    list->count++;
}

static bool list_pages(struct page_list *list, const struct snapshot *snapshot, int pagemap,
                       enum page_kind kind)
{
    for (size_t i = 0; i < snapshot->writable.count; i++)
        if (!pagemap_visit(pagemap, snapshot->writable.list[i], kind, list_page, list))
            return false;
    return true;
}

/* Through the kernel, so that a page with nothing behind it is an error and not a crash. */
static bool copy_pages(const struct image *image)
{
    long memory = sys_call(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDONLY);
    bool is_whole = true;
    for (size_t first = 0, end = 0; is_whole && first < image->count; first = end) {
        uintptr_t start = image->addresses[first];
        while (end < image->count && image->addresses[end] == start + (end - first) * PAGE_BYTES)
            end++;
        size_t size = (end - first) * PAGE_BYTES;
        is_whole = sys_call(SYS_pread64, memory, image->pages + first * PAGE_BYTES, size, start) ==
                   (long)size;
    }
    sys_call(SYS_close, memory);
    return is_whole;
}

/* A stray write by one run would otherwise be restored into all later ones. */
static bool seal(const void *memory, size_t size)
{
    return sys_call(SYS_mprotect, memory, size, PROT_READ) == 0;
}

static bool take_image(struct image *image, const struct snapshot *snapshot, int pagemap,
                       enum page_kind kind)
{
    struct page_list list = { 0 };
    if (!list_pages(&list, snapshot, pagemap, kind) ||
        list.count > RESET_MAX_IMAGE_BYTES / PAGE_BYTES)
        return false;

    /* The listing itself may have touched a few more pages of stack. */
    size_t room = list.count + 16;
    size_t size = room * (PAGE_BYTES + sizeof(uintptr_t));
    uint8_t *pages = sys_map_aside(size, MAP_SHARED);
    if (!pages)
        return false;
    list =
        (struct page_list){ .addresses = (uintptr_t *)(pages + room * PAGE_BYTES), .room = room };
    if (!list_pages(&list, snapshot, pagemap, kind) || list.count > room)
        return false;
    *image = (struct image){ .count = list.count, .addresses = list.addresses, .pages = pages };
    return copy_pages(image) && seal(pages, size);
}

bool image_of_own_pages(struct image *image, const struct snapshot *snapshot, int pagemap)
{
    return take_image(image, snapshot, pagemap, PAGES_OWN);
}

/* A file's page that was never read is not zero, so all of them must be in use for the image. */
static bool load_file_pages(const struct regions *regions)
{
    long memory = sys_call(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDONLY);
    size_t loaded_bytes = 0;
    bool is_loaded = true;
    for (size_t i = 0; i < regions->count; i++) {
        struct range range = regions->list[i];
        loaded_bytes += range.end - range.start;
        is_loaded = is_loaded && loaded_bytes <= RESET_MAX_IMAGE_BYTES;
        char byte;
        for (uintptr_t page = range.start; is_loaded && page < range.end; page += PAGE_BYTES)
            is_loaded = sys_call(SYS_pread64, memory, &byte, 1, page) == 1;
    }
    sys_call(SYS_close, memory);
    return is_loaded;
}

struct snapshot *snapshot_take(enum obstacle *obstacle)
{
    struct snapshot *snapshot = sys_map_aside(sizeof *snapshot, MAP_SHARED);
    int pagemap = pagemap_open();
    bool is_taken = snapshot && pagemap >= 0 && read_mappings(snapshot) &&
                    load_file_pages(&snapshot->of_files) &&
                    take_image(&snapshot->image, snapshot, pagemap, PAGES_IN_USE) &&
                    seal(snapshot, sizeof *snapshot);
    sys_call(SYS_close, pagemap);
    if (!is_taken)
        *obstacle = pagemap < 0 ? OBSTACLE_PROC : OBSTACLE_MEMORY;
    return is_taken ? snapshot : NULL;
}

bool regions_contain(const struct regions *regions, struct range range)
{
    for (size_t i = 0; i < regions->count; i++)
        if (range_contains(regions->list[i], range))
            return true;
    return false;
}

bool regions_overlap(const struct regions *regions, struct range range)
{
    for (size_t i = 0; i < regions->count; i++)
        if (ranges_overlap(regions->list[i], range))
            return true;
    return false;
}

size_t image_search(const struct image *image, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = image->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (image->addresses[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
