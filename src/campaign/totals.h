/* What a campaign has counted, over all the processes that have resumed it. */
#ifndef MOBFUZZ_CAMPAIGN_TOTALS_H
#define MOBFUZZ_CAMPAIGN_TOTALS_H

#include <stddef.h>
#include <stdint.h>

#include "corpus/counters.h"
#include "mutate/mutation.h"

#define STAGES_MAX 16

struct stage_totals {
    const char *name;
    uint64_t starts;
    uint64_t runs;
    uint64_t finds;  /* queue entries, crashes and hangs */
    uint64_t ns;     /* by the campaign's clock, up to the last stage that has ended */
    uint64_t own_ns; /* the part of that which this process has spent */
};

struct totals {
    uint64_t runs;
    uint64_t crashes; /* new or not */
    uint64_t timeouts;
    uint64_t slowest_ns; /* of the runs that ended normally */
    uint64_t runs_at_last_crash;
    uint64_t front_entries;  /* NIC's finds that did nothing new, but were on its front */
    uint64_t last_find_unix; /* seconds; 0 if there has been none */
    uint64_t last_crash_unix;
    uint64_t last_hang_unix;
    uint64_t earlier_run_time_ms; /* of the processes that this one resumes */

    struct stage_totals stages[STAGES_MAX];
    size_t stage_count;

    /* Of the havoc mutants that an operator had a part in. */
    uint64_t operator_runs[MUTATION_COUNT];
    uint64_t operator_finds[MUTATION_COUNT];
};

/* Has the stages that the statistics have always listed, in that order. */
struct totals totals_start(void);

/* Adds the stage if it is new. The name must outlive the totals. */
struct stage_totals *totals_of_stage(struct totals *totals, const char *name);

/* Saves or loads them. */
void totals_exchange(struct totals *totals, struct counters *counters);

/* Counts one for each operator in the set. */
static inline void count_operators(uint64_t counts[MUTATION_COUNT], operator_set operators)
{
    for (; operators; operators &= operators - 1)
        counts[__builtin_ctzll(operators)]++;
}

#endif
