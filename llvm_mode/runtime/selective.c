#include "llvm_mode/runtime/selective.h"

#include "llvm_mode/runtime/sancov.h"

#define INTERESTING_EDGES 1024u

void __afl_coverage_on(void)
{
    process_runtime()->select(SELECT_ON);
}

void __afl_coverage_off(void)
{
    process_runtime()->select(SELECT_OFF);
}

void __afl_coverage_discard(void)
{
    process_runtime()->select(SELECT_DISCARD);
}

void __afl_coverage_skip(void)
{
    process_runtime()->select(SELECT_SKIP);
}

void __mobfuzz_coverage_start_off(void)
{
    process_runtime()->select(SELECT_START_OFF);
}

void __afl_coverage_interesting(uint8_t value, uint32_t id)
{
    static struct chunk chunk;
    if (!chunk.edges)
        sancov_register(&chunk, sancov_chunk_id(&chunk), INTERESTING_EDGES, 0);
    uintptr_t caller = (uintptr_t)__builtin_return_address(0) - (uintptr_t)&chunk;
    chunk.edges[mix(mix(caller) + id) % INTERESTING_EDGES] = value;
}
