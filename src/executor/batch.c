#include "executor/batch.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Enough inputs to hide the hand-off, and few enough bytes to stay in the second-level cache. */
#define FULL_INPUT_BYTES (256u << 10)
#define BLOCK_BYTES      (1u << 20)

/* Inputs and traces are cut from a list of blocks, so that they never move. */
struct batch_block {
    struct batch_block *next;
    size_t size;
    size_t used;
    uint8_t bytes[];
};

static void *take(struct batch *batch, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct batch_block **link = &batch->blocks;
    while (*link && (*link)->size - (*link)->used < size)
        link = &(*link)->next;
    if (!*link) {
        size_t block_bytes = MAX(size, BLOCK_BYTES);
        *link = memory_alloc(1, sizeof **link + block_bytes);
        (*link)->size = block_bytes;
    }
    void *space = (*link)->bytes + (*link)->used;
    (*link)->used += size;
    return space;
}

static void *copy_in(struct batch *batch, const void *bytes, size_t size)
{
    void *copy = take(batch, size);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

static void free_blocks(struct batch_block *block)
{
    while (block) {
        struct batch_block *next = block->next;
        free(block);
        block = next;
    }
}

void batch_add(struct batch *batch, const uint8_t *input, size_t size, unsigned flags)
{
    assert(size <= RUN_MAX_INPUT_BYTES);
    const uint8_t *copy = copy_in(batch, input, size);
    batch->runs = memory_grow(batch->runs, &batch->capacity, batch->count + 1, sizeof *batch->runs);
    batch->runs[batch->count++] = (struct run){ .input = copy, .size = size, .flags = flags };
    batch->input_bytes += size;
}

bool batch_is_full(const struct batch *batch)
{
    return batch->count >= BATCH_RUNS || batch->input_bytes >= FULL_INPUT_BYTES;
}

void *batch_alloc(struct batch *batch, size_t count, size_t item_bytes)
{
    return take(batch, count * item_bytes);
}

static struct trace copy_trace(struct batch *batch, struct trace trace)
{
    return (struct trace){ copy_in(batch, trace.cells, trace.count * sizeof *trace.cells),
                           trace.count };
}

void batch_set_result(struct batch *batch, struct run *run, const struct run_result *result)
{
    run->result = *result;
    run->result.edges = copy_trace(batch, result->edges);
    run->result.sites = copy_trace(batch, result->sites);
    run->result.headroom = copy_trace(batch, result->headroom);
    run->result.stderr_tail.bytes =
        copy_in(batch, result->stderr_tail.bytes, result->stderr_tail.size);
    run->result.comparisons = (struct comparisons){ 0 };
}

void batch_pass_over(struct batch *batch)
{
    batch->runs[batch->done++].result = (struct run_result){
        .outcome = OUTCOME_CRASH, .fresh = true, .lost_server = true, .has_trace = true
    };
}

void batch_clear(struct batch *batch)
{
    if (batch->blocks) {
        free_blocks(batch->blocks->next);
        batch->blocks->next = NULL;
        batch->blocks->used = 0;
    }
    batch->count = 0;
    batch->done = 0;
    batch->input_bytes = 0;
}

void batch_free(struct batch *batch)
{
    free_blocks(batch->blocks);
    free(batch->runs);
    *batch = (struct batch){ 0 };
}
