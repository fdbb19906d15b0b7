#include "binary_mode/counters.h"

#include <stddef.h>

#include "binary_mode/arena.h"
#include "binary_mode/failure.h"
#include "protocol/channel.h"
#include "protocol/mix.h"

/* The hashed counters of each kind: one for so many branches, and some for the smallest file. */
#define BRANCHES_PER_HASHED 8u
#define HASHED_MIN          256u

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
        if (is_read && tokens)
            tokens_notice(tokens, &instruction, code);
        address = is_read ? instruction.next : address + 1;
    }
}

void counters_number(struct counters *counters, uint64_t id, struct span code,
                     struct tokens *tokens)
{
    size_t count = (code.end - code.start) / RANK_BYTES + 1;
    struct rank *ranks = arena_alloc(count * sizeof *ranks);
    mark_branches(ranks, code, tokens);

    uint32_t branches = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i].branches_before = branches;
        branches += (uint32_t)__builtin_popcountll(ranks[i].starts_branch);
    }
    /* One more, for a branch that the pass has missed after its last. */
    *counters =
        (struct counters){ .start = code.start, .ranks = ranks, .branch_count = branches + 1 };
    if (counters->branch_count > MAP_MAX_EDGES / 4)
        counters->branch_count = MAP_MAX_EDGES / 4;
    counters->chunk = (struct chunk){
        .id = id,
        .edge_count = 2 * counters->branch_count + hashed_count(counters),
        .site_count = hashed_count(counters),
    };
}

void counters_place(struct counters *counters)
{
    __mobfuzz_link_with_afl_clang_fast_2(&counters->chunk);
}

uint8_t *counter_of_branch(const struct counters *counters, uintptr_t branch, bool is_taken)
{
    uintptr_t offset = branch - counters->start;
    const struct rank *rank = &counters->ranks[offset / RANK_BYTES];
    uint64_t earlier = rank->starts_branch & ((UINT64_C(1) << offset % RANK_BYTES) - 1);
    size_t number = rank->branches_before + (size_t)__builtin_popcountll(earlier);
    return &counters->chunk.edges[2 * (number % counters->branch_count) + is_taken];
}

uint32_t counters_hash(const struct counters *counters, uintptr_t address)
{
    return (uint32_t)mix(counters->chunk.id + (address - counters->start));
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
