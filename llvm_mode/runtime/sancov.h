/* Coverage from code that our pass never saw: the -fsanitize-coverage hooks of clang and GCC.
 *
 *   sancov_guards.c  trace-pc-guard, whose blocks are numbered: one counter each
 *   sancov_hashed.c  trace-pc and trace-cmp, known only by their address: hashed counters
 *
 * The hooks are strong, so that they replace a sanitizer's weak ones. A program that never calls
 * them registers no counters for them. */
#ifndef MOBFUZZ_RUNTIME_SANCOV_H
#define MOBFUZZ_RUNTIME_SANCOV_H

#include <stdint.h>

#include "llvm_mode/runtime/election.h"
#include "protocol/instrumentation.h"
#include "protocol/mix.h"

/* An executable offers its hooks to libraries that a plain compiler linked. A library of ours keeps
 * its own to itself. */
#ifdef RUNTIME_FOR_SHARED_LIBRARY
#define SANCOV_HOOK __attribute__((visibility("hidden")))
#else
#define SANCOV_HOOK __attribute__((visibility("default")))
#endif

SANCOV_HOOK void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end);
SANCOV_HOOK void __sanitizer_cov_trace_pc_guard(const uint32_t *guard);

SANCOV_HOOK void __sanitizer_cov_trace_pc(void);
SANCOV_HOOK void __sanitizer_cov_trace_cmp1(uint8_t a, uint8_t b);
SANCOV_HOOK void __sanitizer_cov_trace_cmp2(uint16_t a, uint16_t b);
SANCOV_HOOK void __sanitizer_cov_trace_cmp4(uint32_t a, uint32_t b);
SANCOV_HOOK void __sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b);
SANCOV_HOOK void __sanitizer_cov_trace_const_cmp1(uint8_t a, uint8_t b);
SANCOV_HOOK void __sanitizer_cov_trace_const_cmp2(uint16_t a, uint16_t b);
SANCOV_HOOK void __sanitizer_cov_trace_const_cmp4(uint32_t a, uint32_t b);
SANCOV_HOOK void __sanitizer_cov_trace_const_cmp8(uint64_t a, uint64_t b);

/* cases holds their count, the value's width in bits, and then each case. */
SANCOV_HOOK void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases);

/* An executable or a library in memory. Counters are chosen by its name and by offsets in it, which
 * address space randomisation does not change. */
struct module {
    uintptr_t start;
    uintptr_t size;
    uint64_t name_hash;
};

/* The module that holds the address. */
struct module sancov_module_of(const void *address);

/* An id for the chunk that stands for whatever lies at the address. */
uint64_t sancov_chunk_id(const void *address);

/* Fills in a chunk and registers it. */
void sancov_register(struct chunk *chunk, uint64_t id, uint32_t edge_count, uint32_t site_count);

/* What the pass would have emitted for a block. Hooks cannot tell a function's entry from its other
 * blocks, so each block is a unit of work and a stack sample. */
static inline __attribute__((always_inline)) void sancov_enter_block(const struct chunk *chunk,
                                                                     uint32_t edge, uint32_t block)
{
    uint8_t hits = chunk->edges[edge] + 1;
    chunk->edges[edge] = hits + (hits == 0);

    struct gauges *gauges = chunk->gauges;
    gauges->work++;
    uintptr_t stack_pointer = (uintptr_t)__builtin_frame_address(0);
    if (stack_pointer - gauges->stack_low > gauges->stack_span)
        process_runtime()->visit_stack(stack_pointer, block);
}

#endif
