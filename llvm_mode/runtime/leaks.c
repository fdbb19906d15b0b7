#include "llvm_mode/runtime/leaks.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

/* More than the leak checker's own frames take. */
#define WIPED_STACK_BYTES (16u << 10)

extern void __asan_init(void) __attribute__((weak));
extern int __lsan_do_recoverable_leak_check(void) __attribute__((weak));
extern int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *,
                                                                       size_t),
                                                     void (*on_free)(const volatile void *))
    __attribute__((weak));

bool __mobfuzz_watches_leaks;
bool __mobfuzz_harness_watches_leaks;

static bool counts_blocks;
static int64_t live_blocks;

/* Below any real level, so that what leaked during set-up shows on the first input, as it does at
 * the exit of a fork, and is not blamed on a later one. */
static int64_t last_level = INT64_MIN;

static void on_malloc(const volatile void *block, size_t size)
{
    (void)size;
    __atomic_add_fetch(&live_blocks, block != NULL, __ATOMIC_RELAXED);
}

static void on_free(const volatile void *block)
{
    __atomic_sub_fetch(&live_blocks, block != NULL, __ATOMIC_RELAXED);
}

void leaks_start_watching(void)
{
    if (__mobfuzz_harness_watches_leaks)
        return;
    __mobfuzz_watches_leaks = __lsan_do_recoverable_leak_check != NULL;
    /* Without ASan the heap cannot be counted: realloc calls no hook, and the statistics pass over
     * small blocks. */
    counts_blocks = __asan_init && __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

/* The checker's frames will lie where the input's did. A pointer left in one of their gaps would
 * make a leaked block look reachable. */
__attribute__((noinline)) static void wipe_dead_frames(void)
{
    volatile uintptr_t words[WIPED_STACK_BYTES / sizeof(uintptr_t)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = 0;
}

bool __mobfuzz_has_leaked(void)
{
    if (!__lsan_do_recoverable_leak_check)
        return false;
    wipe_dead_frames();
    return __lsan_do_recoverable_leak_check();
}

void leaks_end_input(void)
{
    if (!__mobfuzz_watches_leaks)
        return;
    int64_t level = __atomic_load_n(&live_blocks, __ATOMIC_RELAXED);
    bool has_grown = level > last_level;
    last_level = level;
    if ((has_grown || !counts_blocks) && __mobfuzz_has_leaked())
        abort();
}
