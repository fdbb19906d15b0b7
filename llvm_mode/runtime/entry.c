/* The names that programs and instrumented code link against. Those that need state forward to
 * the elected copy of the runtime. */
#include "llvm_mode/runtime/entry.h"

#include <errno.h>
#include <unistd.h>

#include "llvm_mode/runtime/election.h"
#include "llvm_mode/runtime/harness.h"
#include "protocol/seen.h"

uint8_t __mobfuzz_scratch[CHUNK_MAX_COUNTERS];
struct gauges __mobfuzz_idle_gauges = { .stack_span = UINT64_MAX, .is_quiet = 1 };

static uint8_t idle_map[AFL_MAP_BYTES];
uint8_t *__afl_area_ptr = idle_map;

unsigned char *__afl_fuzz_ptr;
unsigned *__afl_fuzz_len;
__attribute__((weak)) int __afl_sharedmem_fuzzing;

void __mobfuzz_link_with_afl_clang_fast_2(struct chunk *chunk)
{
    process_runtime()->register_chunk(chunk);
}

void __afl_manual_init(void)
{
    process_runtime()->start_deferred((uintptr_t)__builtin_frame_address(0));
}

int __afl_persistent_loop(unsigned limit)
{
    return process_runtime()->next_iteration(limit, (uintptr_t)__builtin_frame_address(0));
}

void __mobfuzz_maximize(const char *name, double value)
{
    process_runtime()->maximize(name, value);
}

__attribute__((weak)) void __mobfuzz_on_print(void)
{
}

unsigned __mobfuzz_read_stdin(unsigned char *buffer, unsigned capacity)
{
    unsigned size = 0;
    while (size < capacity) {
        ssize_t count = read(STDIN_FILENO, buffer + size, capacity - size);
        if (count > 0)
            size += (unsigned)count;
        else if (count == 0 || errno != EINTR)
            break;
    }
    return size;
}
