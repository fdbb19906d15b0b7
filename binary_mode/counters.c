#include "binary_mode/counters.h"

#include <stddef.h>

#include "base/numbers.h"
#include "binary_mode/arena.h"
#include "binary_mode/failure.h"
#include "protocol/channel.h"
#include "protocol/mix.h"

/* The hashed counters of each kind: one for so many branches, and some for the smallest file. */
#define BRANCHES_PER_HASHED 8u
#define HASHED_MIN          256u

/* Without ranks: room for a branch in so many bytes of code, but not for more than so many. Each
 * run pays for reading all counters, and a campaign reaches little of a large library. */
#define BYTES_PER_UNRANKED 16u
#define UNRANKED_MAX       (1u << 17)

/* For each 64 bytes of code. */
struct rank {
    uint64_t starts_branch; /* a bit for each byte */
    uint32_t branches_before;
};
#define RANK_BYTES 64u

static struct live *live;

struct translator_report *counters_attach(void)
{
    struct chunk empty = { 0 };
    __mobfuzz_link_with_afl_clang_fast_2(&empty);
    if (!empty.gauges)
        fail("it was not loaded by MobFuzz's -Q of the same version");
    live = (struct live *)((char *)empty.gauges - offsetof(struct live, gauges));
    if (!arena_reaches((uintptr_t)live) || !arena_reaches((uintptr_t)(live + 1)))
        fail("the program has mapped too much memory before main");
    return counters_report();
}

struct translator_report *counters_report(void)
{
    return &live->translator;
}

struct gauges *counters_gauges(void)
{
    return &live->gauges;
}

static uint32_t hashed_count(const struct counters *counters)
{
    return counters->branch_count / BRANCHES_PER_HASHED + HASHED_MIN;
}

static void mark_branches(struct rank *ranks, struct span code, struct tokens *tokens)
{
    struct instruction instruction;
    for (uintptr_t address = code.start; address < code.end;) {
        uintptr_t offset = address - code.start;
        bool is_read = decode_briefly(&instruction, address, code);
        if (is_read && instruction.flow == FLOW_BRANCH)
            ranks[offset / RANK_BYTES].starts_branch |= UINT64_C(1) << offset % RANK_BYTES;
        if (is_read)
            tokens_notice(tokens, &instruction, code);
        address = is_read ? instruction.next : address + 1;
    }
}

static void set_count(struct counters *counters, uint32_t branch_count)
{
    counters->branch_count = branch_count;
    counters->chunk.edge_count = 2 * branch_count + hashed_count(counters);
    counters->chunk.site_count = hashed_count(counters);
}

void counters_init(struct counters *counters, uint64_t id, struct span code)
{
    *counters = (struct counters){ .chunk.id = id, .code = code };
    size_t guess = (code.end - code.start) / BYTES_PER_UNRANKED + 1;
    set_count(counters, (uint32_t)MIN(guess, UNRANKED_MAX));
}

void counters_rank(struct counters *counters, struct tokens *tokens)
{
    size_t count = (counters->code.end - counters->code.start) / RANK_BYTES + 1;
    struct rank *ranks = counters->ranks = arena_alloc(count * sizeof *ranks);
    mark_branches(ranks, counters->code, tokens);

    uint32_t branches = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i].branches_before = branches;
        branches += (uint32_t)__builtin_popcountll(ranks[i].starts_branch);
    }
    /* One more, for a branch that the pass has missed after its last. */
    set_count(counters, branches + 1);
}

void counters_place(struct counters *counters)
{
    __mobfuzz_link_with_afl_clang_fast_2(&counters->chunk);
}

static size_t rank_of(const struct counters *counters, uintptr_t branch)
{
    uintptr_t offset = branch - counters->code.start;
    const struct rank *rank = &counters->ranks[offset / RANK_BYTES];
    uint64_t earlier = rank->starts_branch & ((UINT64_C(1) << offset % RANK_BYTES) - 1);
    return rank->branches_before + (size_t)__builtin_popcountll(earlier);
}

uint8_t *counter_of_branch(const struct counters *counters, uintptr_t branch, bool is_taken)
{
    size_t number = counters->ranks ? rank_of(counters, branch)
                                    : counters_hash(counters, branch) % counters->branch_count;
    return &counters->chunk.edges[2 * number + is_taken];
}

uint32_t counters_hash(const struct counters *counters, uintptr_t address)
{
    return (uint32_t)mix(counters->chunk.id + (address - counters->code.start));
}

uint8_t *counter_of_arrival(const struct counters *counters, uintptr_t target)
{
    uint32_t slot = counters_hash(counters, target) % hashed_count(counters);
    return &counters->chunk.edges[2 * counters->branch_count + slot];
}

uint8_t *site_of_comparison(const struct counters *counters, uintptr_t comparison)
{
    return &counters->chunk.sites[counters_hash(counters, comparison) % hashed_count(counters)];
}
