#include "llvm_mode/runtime/warm_up.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/common/syscall.h"

#define ASAN_LARGEST_POOLED_BYTES (128u << 10)

/* Holding the user's locale makes the program's setlocale a look-up, not a dozen file mappings.
 * Volatile, so that a leak checker finds the pointer. */
static volatile locale_t held_locale;

extern void __asan_init(void) __attribute__((weak));

/* ASan maps memory for each size of block when the first is asked for. Its sizes are 16 bytes
 * apart, and from 256 bytes on four to a doubling. */
static void start_heap(void)
{
    size_t largest = __asan_init ? ASAN_LARGEST_POOLED_BYTES : 1;
    for (size_t size = 1; size <= largest; size += MAX(16, size / 8)) {
        void *volatile block = malloc(size);
        free(block);
    }
}

/* The buffer is shared memory, which neither a fork nor a reset copies. No run can read what an
 * earlier one left in it, since the stream's own position is restored. */
static void buffer_output(FILE *stream)
{
    char *buffer = sys_map(DISCARDED_OUTPUT_BUFFER_BYTES, MAP_SHARED);
    if (buffer)
        setvbuf(stream, buffer, _IOFBF, DISCARDED_OUTPUT_BUFFER_BYTES);
}

void warm_up(bool output_is_discarded)
{
    int programs_errno = errno;
    start_heap();
    held_locale = newlocale(LC_ALL_MASK, "", (locale_t)0);
    if (output_is_discarded) {
        buffer_output(stdout);
        buffer_output(stderr);
    }
    errno = programs_errno;
}
