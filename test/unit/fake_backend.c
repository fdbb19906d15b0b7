#include "test/unit/fake_backend.h"

#include <assert.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "executor/backend.h"

#define FIRST_MAP_SIZE     1024
#define LOG_TURNS_PER_SITE 16 /* as in the runtime */

static struct fake {
    struct backend backend; /* first, so that the config's pointer leads to the program */
    fake_program *program;
} fakes[64];

void fake_edge(struct fake_run *run, uint32_t index)
{
    assert(index < MAP_MAX_EDGES);
    struct chunk_table *chunks = &run->channel->response.chunks;
    if (index >= chunks->edges_used)
        chunks->edges_used = index + 1;
    uint8_t *hits = &run->channel->live.edges[index];
    *hits = *hits == UINT8_MAX ? 1 : *hits + 1;
    run->channel->live.gauges.work++;
}

static void log_operands(struct operand_log *log, uint32_t site, const void *a, const void *b,
                         size_t size)
{
    uint8_t *turns = &log->turns[site % LOG_SITE_SLOTS];
    if (*turns >= LOG_TURNS_PER_SITE || log->count >= LOG_MAX_COMPARISONS)
        return;
    struct operand_pair *pair = &log->entries[log->count++];
    *pair = (struct operand_pair){ .site = site, .turn = (*turns)++, .kind = COMPARISON_MEMORY };
    pair->left.size = pair->right.size = (uint8_t)MIN(size, OPERAND_MAX_BYTES);
    memcpy(pair->left.bytes, a, pair->left.size);
    memcpy(pair->right.bytes, b, pair->right.size);
}

bool fake_compare(struct fake_run *run, uint32_t site, const void *a, const void *b, size_t size)
{
    assert(site < MAP_MAX_SITES);
    struct chunk_table *chunks = &run->channel->response.chunks;
    if (site >= chunks->sites_used)
        chunks->sites_used = site + 1;
    struct live *live = &run->channel->live;
    if (live->gauges.log_operands)
        log_operands(&live->operands, site, a, b, size);

    unsigned matched = 0;
    while (matched < MIN(size, COMPARE_MAX_BYTES) && memcmp(a, b, matched + 1) == 0)
        matched++;
    uint8_t *best = &live->sites[site];
    *best = (uint8_t)(MAX(*best & SITE_BYTES_MASK, matched) | (*best & SITE_COMPLETE));
    if (size > 0 && matched == size)
        *best |= SITE_COMPLETE;
    return memcmp(a, b, size) == 0;
}

void fake_stack(struct fake_run *run, uint32_t function, uint64_t bytes)
{
    struct gauges *gauges = &run->channel->live.gauges;
    if (bytes > gauges->stack_bytes) {
        gauges->stack_bytes = bytes;
        gauges->deepest_function = function;
    }
}

void fake_crash(struct fake_run *run)
{
    run->record->wait_status = SIGSEGV;
    longjmp(run->end, 1);
}

void fake_hang(struct fake_run *run)
{
    run->record->wait_status = SIGKILL;
    run->record->timed_out = true;
    longjmp(run->end, 1);
}

static enum attempt start(struct target *target, struct error *err)
{
    (void)err;
    struct channel *channel =
        mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(channel != MAP_FAILED);
    channel->response.attached = true;
    channel->response.chunks.edges_used = channel->response.chunks.sites_used = FIRST_MAP_SIZE;
    target->memory = (struct shared_memory){ .channel = channel, .channel_fd = -1 };
    target->status =
        (struct executor_status){ .kind = EXECUTOR_FORK, .reason = "", .program_path = "fake" };
    target_update_status(target);
    return ATTEMPT_DONE;
}

static void call(fake_program *program, struct fake_run *run)
{
    if (setjmp(run->end) == 0)
        program(run);
}

/* Runs the whole batch, so that where a call ends does not depend on the clock. */
static bool run_some(struct target *target, struct batch *batch, uint64_t slice_end_ns,
                     struct error *err)
{
    (void)slice_end_ns;
    (void)err;
    struct channel *channel = target->memory.channel;
    while (batch->done < batch->count) {
        const struct run *next = &batch->runs[batch->done];
        struct record record = { .fresh = true };
        struct fake_run run = {
            .input = next->input, .size = next->size, .channel = channel, .record = &record
        };
        channel->live.gauges = (struct gauges){ 0 };
        target_begin_logging(target, batch);
        call(((const struct fake *)target->config.backend)->program, &run);
        target_end_logging(target);
        record.duration_ns = record.timed_out ? batch->timeout_ms * NS_PER_MS
                                              : (1 + channel->live.gauges.work) * NS_PER_US;
        struct maps maps = maps_of_channel(channel, false);
        target_accept_maps(target, &maps, record, batch);
    }
    return true;
}

const struct backend *fake_backend(fake_program *program)
{
    size_t i = 0;
    while (i < COUNT_OF(fakes) && fakes[i].program && fakes[i].program != program)
        i++;
    assert(i < COUNT_OF(fakes));
    fakes[i] = (struct fake){ { .start = start, .run_some = run_some }, program };
    return &fakes[i].backend;
}
