/* libdislocator.so: an allocator under which a heap error faults at once, for programs that cannot
 * be rebuilt with a sanitizer. Every block has a mapping of its own:
 *
 *     | unused | header | the block | padding, if it must be aligned | guard page |
 *
 * An overflow reaches the guard page, an underflow damages the header's canary, and a freed
 * mapping stays inaccessible for good. Nothing here may allocate, so it uses no FILE. */
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* AFL's default for AFL_LD_LIMIT_MB. */
#define DISLOCATOR_LIMIT_MB 1024u

#define CANARY       UINT64_C(0xd15a110ca7edb10c)
#define FRESH_BYTE   0xcc
#define PADDING_BYTE 0xa5

/* Blocks are unaligned, so their headers are too. */
struct __attribute__((packed)) header {
    uint8_t *mapping;
    size_t mapping_bytes;
    size_t size;
    uint64_t canary; /* mixed with the other fields, so that damage to any of them shows */
};

static struct {
    size_t limit_bytes;
    size_t alignment;
    bool hard_fail;
    bool allow_size_overflow;
    bool verbose;
} settings = { .limit_bytes = (size_t)DISLOCATOR_LIMIT_MB << 20, .alignment = 1 };

static atomic_size_t live_bytes;

static void say(const char *what, const void *block, size_t size)
{
    char line[160];
    int length =
        snprintf(line, sizeof line, "libdislocator: %s (%p, %zu bytes)\n", what, block, size);
    if (write(STDERR_FILENO, line, (size_t)length) < 0)
        return;
}

static _Noreturn void die(const char *why, const void *block, size_t size)
{
    say(why, block, size);
    abort();
}

__attribute__((constructor)) static void read_settings(void)
{
    const char *limit = getenv("AFL_LD_LIMIT_MB");
    if (limit) {
        char *end;
        unsigned long megabytes = strtoul(limit, &end, 10);
        if (*end || megabytes == 0 || megabytes > SIZE_MAX >> 22)
            die("AFL_LD_LIMIT_MB must be a positive number of MiB", NULL, 0);
        settings.limit_bytes = megabytes << 20;
    }
    if (getenv("AFL_ALIGNED_ALLOC"))
        settings.alignment = _Alignof(max_align_t);
    settings.hard_fail = getenv("AFL_LD_HARD_FAIL") != NULL;
    settings.allow_size_overflow = getenv("AFL_LD_NO_CALLOC_OVER") != NULL;
    settings.verbose = getenv("AFL_LD_VERBOSE") != NULL;
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t round_up_to_page(size_t size)
{
    return (size + page_bytes() - 1) & ~(page_bytes() - 1);
}

static uint64_t canary_for(const struct header *header)
{
    return CANARY ^ (uintptr_t)header->mapping ^ header->mapping_bytes << 24 ^ header->size;
}

static uint8_t *guard_page(const struct header *header)
{
    return header->mapping + header->mapping_bytes - page_bytes();
}

static void *refuse(const char *why, size_t size)
{
    if (settings.hard_fail)
        die(why, NULL, size);
    if (settings.verbose)
        say(why, NULL, size);
    errno = ENOMEM;
    return NULL;
}

/* Returns a zeroed block. The alignment is a power of two. */
static void *map_block(size_t size, size_t alignment)
{
    size_t limit = settings.limit_bytes;
    if (size > limit || alignment > limit || live_bytes > limit - size)
        return refuse("past AFL_LD_LIMIT_MB", size);

    struct header header = { .size = size };
    size_t usable_bytes = round_up_to_page(sizeof header + size + alignment - 1);
    header.mapping_bytes = usable_bytes + page_bytes();
    header.mapping =
        mmap(NULL, header.mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header.mapping == MAP_FAILED)
        return refuse("out of address space or mappings", size);
    if (mprotect(header.mapping, usable_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(header.mapping, header.mapping_bytes);
        return refuse("out of memory or mappings", size);
    }
    header.canary = canary_for(&header);

    uint8_t *block = guard_page(&header) - size;
    size_t padding = (uintptr_t)block & (alignment - 1);
    block -= padding;
    memset(block + size, PADDING_BYTE, padding);
    memcpy(block - sizeof header, &header, sizeof header);

    live_bytes += size;
    if (settings.verbose)
        say("allocated", block, size);
    return block;
}

/* Fills the block, so that code which counts on fresh memory being zero fails. */
static void *allocate(size_t size, size_t alignment)
{
    void *block = map_block(size, alignment > settings.alignment ? alignment : settings.alignment);
    return block ? memset(block, FRESH_BYTE, size) : NULL;
}

/* Faults if the block was freed already. */
static struct header checked_header(const uint8_t *block)
{
    struct header header;
    memcpy(&header, block - sizeof header, sizeof header);
    if (header.canary != canary_for(&header))
        die("not a block, or the bytes before it were overwritten", block, 0);
    for (const uint8_t *byte = block + header.size; byte < guard_page(&header); byte++)
        if (*byte != PADDING_BYTE)
            die("the bytes after the block were overwritten", block, header.size);
    return header;
}

static bool multiply(size_t count, size_t item_size, size_t *size)
{
    if (!__builtin_mul_overflow(count, item_size, size))
        return true;
    if (!settings.allow_size_overflow)
        die("count times size overflows", NULL, item_size);
    errno = ENOMEM;
    return false;
}

static bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

void *malloc(size_t size)
{
    return allocate(size, 1);
}

void *calloc(size_t count, size_t item_size)
{
    size_t size;
    return multiply(count, item_size, &size) ? map_block(size, settings.alignment) : NULL;
}

void free(void *block)
{
    if (!block)
        return;
    int saved_errno = errno;
    struct header header = checked_header(block);
    if (settings.verbose)
        say("freed", block, header.size);
    live_bytes -= header.size;

    /* A new mapping gives the pages back, and keeps their addresses from being used again. */
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    if (mmap(header.mapping, header.mapping_bytes, PROT_NONE, flags, -1, 0) == MAP_FAILED)
        munmap(header.mapping, header.mapping_bytes);
    errno = saved_errno;
}

/* Always moves the block, so that a stale pointer faults. */
void *realloc(void *block, size_t size)
{
    if (block && size == 0) {
        free(block);
        return NULL;
    }
    void *moved = allocate(size, 1);
    if (moved && block) {
        size_t old_size = checked_header(block).size;
        memcpy(moved, block, old_size < size ? old_size : size);
        free(block);
    }
    return moved;
}

void *reallocarray(void *block, size_t count, size_t item_size)
{
    size_t size;
    return multiply(count, item_size, &size) ? realloc(block, size) : NULL;
}

/* The rest are here because their blocks, too, come back through free. */

void *aligned_alloc(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment)) {
        errno = EINVAL;
        return NULL;
    }
    return allocate(size, alignment);
}

void *memalign(size_t alignment, size_t size)
{
    return aligned_alloc(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = allocate(size, alignment);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

void *valloc(size_t size)
{
    return allocate(size, page_bytes());
}

void *pvalloc(size_t size)
{
    return allocate(size > settings.limit_bytes ? size : round_up_to_page(size), page_bytes());
}

size_t malloc_usable_size(void *block)
{
    return block ? checked_header(block).size : 0;
}
