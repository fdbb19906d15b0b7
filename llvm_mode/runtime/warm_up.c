#include "llvm_mode/runtime/warm_up.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "base/numbers.h"

#define ASAN_LARGEST_POOLED_BYTES (128u << 10)

/* Holding the user's locale makes the program's setlocale a look-up, not a dozen file mappings.
 * Volatile, so that a leak checker finds the pointer. */
static volatile locale_t held_locale;

extern void __asan_init(void) __attribute__((weak));

static void use_heap(size_t size)
{
    void *volatile block = malloc(size);
    free(block);
}

void warm_up(void)
{
    int programs_errno = errno;
    use_heap(1);
    held_locale = newlocale(LC_ALL_MASK, "", (locale_t)0);
    errno = programs_errno;
}

/* ASan maps memory for each size of block when the first is asked for. Its sizes are 16 bytes
 * apart, and from 256 bytes on four to a doubling. */
void warm_up_for_reset(void)
{
    for (size_t size = 1; __asan_init && size <= ASAN_LARGEST_POOLED_BYTES;
         size += MAX(16, size / 8))
        use_heap(size);
}
