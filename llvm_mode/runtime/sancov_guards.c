/* clang's trace-pc-guard. Each block has a 32-bit guard, in which we keep the number of its
 * counter: CHUNK_MAX_COUNTERS times the chunk, plus the edge, plus one. Zero means not yet set. */
#include <stddef.h>

#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/runtime/sancov.h"

/* Chunks for trace-pc-guard, in all modules together: two million blocks, or 128 small libraries.
 * The table is in every target, so it is kept to a page or two. */
#define GUARD_CHUNKS 128u

static struct chunk chunks[GUARD_CHUNKS];
static uint32_t chunk_count;

/* A library that is loaded again gets its old chunk. Past the limit, blocks go uncounted. */
static struct chunk *chunk_for(uint64_t id, uint32_t edge_count)
{
    for (uint32_t i = 0; i < chunk_count; i++)
        if (chunks[i].id == id && chunks[i].edge_count == edge_count)
            return &chunks[i];
    if (chunk_count == GUARD_CHUNKS)
        return NULL;
    struct chunk *chunk = &chunks[chunk_count++];
    sancov_register(chunk, id, edge_count, 0);
    return chunk;
}

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end)
{
    /* Every object of a module may call this, each time with the whole module's guards. */
    if (start == end || *start != 0)
        return;
    for (uint32_t *guard = start; guard < end;) {
        uint32_t edge_count = (uint32_t)MIN((size_t)(end - guard), CHUNK_MAX_COUNTERS);
        const struct chunk *chunk = chunk_for(sancov_chunk_id(guard), edge_count);
        if (!chunk)
            return;
        for (uint32_t edge = 0; edge < edge_count; edge++)
            *guard++ = (uint32_t)(chunk - chunks) * CHUNK_MAX_COUNTERS + edge + 1;
    }
}

void __sanitizer_cov_trace_pc_guard(const uint32_t *guard)
{
    if (*guard == 0)
        return;
    uint32_t counter = *guard - 1;
    sancov_enter_block(&chunks[counter / CHUNK_MAX_COUNTERS], counter % CHUNK_MAX_COUNTERS,
                       counter);
}
