#include "llvm_mode/runtime/warm_up.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "config.h"
#include "llvm_mode/common/syscall.h"

/* Holding the user's locale makes the program's setlocale a look-up, not a dozen file mappings.
 * Volatile, so that a leak checker finds the pointer. */
static volatile locale_t held_locale;

static void start_heap(void)
{
    void *volatile block = malloc(1);
    free(block);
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
