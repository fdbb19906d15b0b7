#include "llvm_mode/runtime/heap.h"

#include <dlfcn.h>
#include <stddef.h>

#include "base/memory.h"
#include "llvm_mode/runtime/redirect.h"

/* Weak, so that a static program does not take in the dynamic loader. */
#pragma weak dlsym

typedef void sanitizer_malloc_hook(const volatile void *block, size_t size);
typedef void sanitizer_free_hook(const volatile void *block);
extern int __sanitizer_install_malloc_and_free_hooks(sanitizer_malloc_hook *on_malloc,
                                                     sanitizer_free_hook *on_free)
    __attribute__((weak));
extern int __sanitizer_get_ownership(const volatile void *block) __attribute__((weak));
extern size_t __sanitizer_get_allocated_size(const volatile void *block) __attribute__((weak));

static struct gauges *counted;

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void (*free)(void *block);
    size_t (*size_of)(void *block);
} real;

static void grow(int64_t bytes)
{
    int64_t growth = __atomic_add_fetch(&counted->heap_growth, bytes, __ATOMIC_RELAXED);
    if (growth > (int64_t)counted->heap_bytes)
        counted->heap_bytes = (uint64_t)growth;
}

static void on_sanitizer_malloc(const volatile void *block, size_t size)
{
    grow(block ? (int64_t)size : 0);
}

static void on_sanitizer_free(const volatile void *block)
{
    if (__sanitizer_get_ownership(block))
        grow(-(int64_t)__sanitizer_get_allocated_size(block));
}

static int64_t size_of(void *block)
{
    return block ? (int64_t)real.size_of(block) : 0;
}

static void *count_block(void *block)
{
    grow(size_of(block));
    return block;
}

static void *counting_malloc(size_t size)
{
    return count_block(real.malloc(size));
}

static void *counting_calloc(size_t count, size_t size)
{
    return count_block(real.calloc(count, size));
}

static void *counting_realloc(void *block, size_t size)
{
    int64_t old_size = size_of(block);
    void *moved = real.realloc(block, size);
    if (moved || size == 0)
        grow(size_of(moved) - old_size);
    return moved;
}

static void *counting_aligned_alloc(size_t alignment, size_t size)
{
    return count_block(real.aligned_alloc(alignment, size));
}

static int counting_posix_memalign(void **block, size_t alignment, size_t size)
{
    int failure = real.posix_memalign(block, alignment, size);
    if (!failure)
        count_block(*block);
    return failure;
}

static void counting_free(void *block)
{
    grow(-size_of(block));
    real.free(block);
}

static void redirect_allocator(void)
{
    real.size_of = dlsym(RTLD_NEXT, "malloc_usable_size");
    const struct redirection list[] = {
        { real.malloc = dlsym(RTLD_NEXT, "malloc"), counting_malloc },
        { real.calloc = dlsym(RTLD_NEXT, "calloc"), counting_calloc },
        { real.realloc = dlsym(RTLD_NEXT, "realloc"), counting_realloc },
        { real.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc"), counting_aligned_alloc },
        { dlsym(RTLD_NEXT, "memalign"), counting_aligned_alloc },
        { real.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign"), counting_posix_memalign },
        { real.free = dlsym(RTLD_NEXT, "free"), counting_free },
    };
    if (real.size_of)
        redirect_all(list, COUNT_OF(list));
}

void heap_start_counting(struct gauges *gauges)
{
    counted = gauges;
    if (__sanitizer_install_malloc_and_free_hooks && __sanitizer_get_allocated_size)
        __sanitizer_install_malloc_and_free_hooks(on_sanitizer_malloc, on_sanitizer_free);
    else if (dlsym)
        redirect_allocator();
}
