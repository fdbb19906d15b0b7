/* trace-pc and trace-cmp, as afl-gcc uses them. A block or a comparison is known by the hook's
 * return address, and an edge by two blocks in a row. */
#include <stdbool.h>

#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/runtime/entry.h"
#include "llvm_mode/runtime/operands.h"
#include "llvm_mode/runtime/sancov.h"

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* Defined when afl-gcc did the link. */
extern const char __mobfuzz_linked_by_gcc[] __attribute__((weak, visibility("hidden")));

static struct module own_module;
static struct chunk edge_chunks[HASHED_CHUNKS];
static struct chunk site_chunk;
static bool has_edges;
static bool has_sites;

/* An ifunc resolver calls hooks before the C library works. */
static bool constructors_started;

static uint32_t previous_block;
static uint64_t work_after_previous_block;

static bool register_edges(void)
{
    if (!constructors_started)
        return false;
    for (uint32_t i = 0; i < HASHED_CHUNKS; i++)
        sancov_register(&edge_chunks[i], sancov_chunk_id(&edge_chunks[i]), CHUNK_MAX_COUNTERS, 0);
    own_module = sancov_module_of(&own_module);
    has_edges = true;
    return true;
}

static bool register_sites(void)
{
    if (!constructors_started)
        return false;
    sancov_register(&site_chunk, sancov_chunk_id(&site_chunk), 0, CHUNK_MAX_COUNTERS);
    own_module = sancov_module_of(&own_module);
    has_sites = true;
    return true;
}

/* The first call of a hook would register its counters, but then anew in every forked child. */
__attribute__((constructor(101))) static void register_early(void)
{
    constructors_started = true;
    if (IS_DEFINED_BY_LINK(__mobfuzz_linked_by_gcc)) {
        register_edges();
        register_sites();
    }
}

/* The same in every process. Of an address in another module, only the offset in its page is. */
static uint32_t location_of(uintptr_t address)
{
    const uintptr_t smallest_page = 4096;
    uintptr_t offset = address - own_module.start;
    return (uint32_t)mix(offset < own_module.size ? offset : address % smallest_page);
}

void __sanitizer_cov_trace_pc(void)
{
    if (!has_edges && !register_edges())
        return;
    uint32_t block = location_of(CALLER);

    /* If the work counter has moved, a new run began or another module ran in between. */
    uint64_t work = edge_chunks[0].gauges->work;
    uint32_t source = work == work_after_previous_block ? previous_block : 0;
    previous_block = block;
    work_after_previous_block = work + 1;

    /* The shift tells an edge from its reverse, and one tight loop from another. */
    uint32_t edge = (block ^ source >> 1) % (HASHED_CHUNKS * CHUNK_MAX_COUNTERS);
    sancov_enter_block(&edge_chunks[edge / CHUNK_MAX_COUNTERS], edge % CHUNK_MAX_COUNTERS, block);
}

static uint8_t equal_bytes(uint64_t a, uint64_t b, unsigned width)
{
    const uint64_t low_bits = 0x0101010101010101u;
    const uint64_t seven_bits = 0x7f * low_bits;
    uint64_t difference = a ^ b;
    uint64_t unequal = (((difference & seven_bits) + seven_bits) | difference) >> 7 & low_bits;
    return (uint8_t)(width - (unequal * low_bits >> 56));
}

static void record_match(uintptr_t caller, uint8_t matched)
{
    if (!has_sites && !register_sites())
        return;
    uint8_t *site = &site_chunk.sites[location_of(caller) % CHUNK_MAX_COUNTERS];
    if (matched > *site)
        *site = matched;
}

static bool is_logging(void)
{
    return has_sites && site_chunk.gauges->log_operands;
}

static void log_cases(uintptr_t caller, enum comparison_kind kind, unsigned width, uint64_t value,
                      const uint64_t *cases, uint64_t count)
{
    __mobfuzz_log_cases(site_chunk.gauges, comparison_tag(location_of(caller), kind, width), value,
                        cases, count);
}

/* A hook is not told whether the constant is a bound, so a wide one comes with its neighbours. */
static void log_constant(uintptr_t caller, unsigned width, uint64_t value, uint64_t constant)
{
    const uint64_t cases[] = { constant, constant - 1, constant + 1 };
    log_cases(caller, COMPARISON_CONSTANT, width, value, cases, constant > UINT8_MAX ? 3 : 1);
}

#define COMPARISON_HOOKS(bytes, type)                                                              \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b)                                          \
    {                                                                                              \
        record_match(CALLER, equal_bytes(a, b, bytes));                                            \
        if (is_logging())                                                                          \
            log_cases(CALLER, COMPARISON_INTEGERS, bytes, a, &(uint64_t){ b }, 1);                 \
    }                                                                                              \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type value)                         \
    {                                                                                              \
        record_match(CALLER, equal_bytes(constant, value, bytes));                                 \
        if (is_logging())                                                                          \
            log_constant(CALLER, bytes, value, constant);                                          \
    }

COMPARISON_HOOKS(1, uint8_t)
COMPARISON_HOOKS(2, uint16_t)
COMPARISON_HOOKS(4, uint32_t)
COMPARISON_HOOKS(8, uint64_t)

/* A switch is one site, which holds the match with its nearest case. */
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases)
{
    unsigned width = (unsigned)CLAMP((cases[1] + 7) / 8, 1, sizeof value);
    uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    uint8_t best = 0;
    for (uint64_t i = 0; i < cases[0] && best < width; i++) {
        uint8_t matched = equal_bytes(value & mask, cases[2 + i] & mask, width);
        best = MAX(best, matched);
    }
    record_match(CALLER, best);
    if (is_logging())
        log_cases(CALLER, COMPARISON_CONSTANT, width, value, cases + 2, cases[0]);
}
