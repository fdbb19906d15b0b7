#include "binary_mode/arena.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "protocol/syscall.h"
#include "protocol/translator.h"

/* Code has the first half, and data the second. */
#define HALF_BYTES   (TRANSLATOR_ARENA_BYTES / 2)
#define MARGIN_BYTES (4u << 20)
#define ALIGNMENT    16u

/* At the start of the data, where it shares no cache line with code. */
struct ends {
    _Atomic uint32_t code;
    _Atomic uint32_t data;
};

static uint8_t *writable;
static uintptr_t runnable;
static struct ends *ends;

bool arena_create(void)
{
    writable = sys_map_aside(TRANSLATOR_ARENA_BYTES, MAP_SHARED);
    if (!writable)
        return false;

    /* With an old size of 0, this maps the same pages again. */
    long view = sys_call(SYS_mremap, writable, 0, TRANSLATOR_ARENA_BYTES, MREMAP_MAYMOVE);
    if (view < 0 || sys_call(SYS_mprotect, view, TRANSLATOR_ARENA_BYTES, PROT_READ | PROT_EXEC) < 0)
        return false;
    runnable = (uintptr_t)view;
    ends = arena_at(HALF_BYTES);
    ends->code = ALIGNMENT;
    ends->data = HALF_BYTES + ALIGNMENT;
    return true;
}

static uint32_t aligned(size_t size)
{
    return (uint32_t)(size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void *arena_alloc(size_t size)
{
    return arena_at(atomic_fetch_add(&ends->data, aligned(size)));
}

uint8_t *arena_reserve_code(size_t size)
{
    return arena_at(atomic_fetch_add(&ends->code, aligned(size)));
}

void arena_return_code(const uint8_t *start, size_t size, const uint8_t *end)
{
    uint32_t if_last = arena_offset(start) + aligned(size);
    atomic_compare_exchange_strong(&ends->code, &if_last, aligned(arena_offset(end)));
}

size_t arena_code_bytes(void)
{
    return HALF_BYTES;
}

bool arena_has_room(size_t size)
{
    return ends->code + MARGIN_BYTES < HALF_BYTES &&
           ends->data + size + MARGIN_BYTES < TRANSLATOR_ARENA_BYTES;
}

uintptr_t arena_runnable(const void *memory)
{
    return runnable + arena_offset(memory);
}

uint32_t arena_offset(const void *memory)
{
    return (uint32_t)((const uint8_t *)memory - writable);
}

void *arena_at(uint32_t offset)
{
    return writable + offset;
}

bool arena_reaches(uintptr_t address)
{
    intptr_t from_start = (intptr_t)(address - runnable);
    return from_start < INT32_MAX && from_start - (intptr_t)TRANSLATOR_ARENA_BYTES > INT32_MIN;
}
