#include "tools/libfuzzer/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"

uint64_t tally_seconds(const struct tally *tally)
{
    return (clock_now_ms() - tally->started_ms) / 1000;
}

static uint64_t runs_per_second(const struct tally *tally)
{
    return tally->runs * 1000 / MAX(clock_now_ms() - tally->started_ms, 1);
}

void tally_print(const struct tally *tally, const char *event, const char *details)
{
    static const char *const units[] = { "b", "Kb", "Mb" };
    uint64_t bytes = tally->corpus_bytes;
    unsigned unit = (bytes >= 1u << 14) + (bytes >= 1u << 24);
    fprintf(stderr,
            "#%" PRIu64 "\t%-6s cov: %" PRIu64 " ft: %" PRIu64 " corp: %" PRIu64 "/%" PRIu64
            "%s lim: %" PRIu64 " exec/s: %" PRIu64 " rss: %ldMb%s\n",
            tally->runs, event, tally->edges, tally->features, tally->corpus_count,
            bytes >> 10 * unit, units[unit], tally->max_len, runs_per_second(tally),
            libfuzzer_peak_mib(), details);
}

void tally_print_for_fork(const struct tally *tally, unsigned processes)
{
    const uint64_t *faults = tally->faults;
    fprintf(stderr,
            "#%" PRIu64 ": cov: %" PRIu64 " ft: %" PRIu64 " corp: %" PRIu64 " exec/s: %" PRIu64
            " oom/timeout/crash: %" PRIu64 "/%" PRIu64 "/%" PRIu64 " time: %" PRIu64
            "s job: %u dft_time: 0\n",
            tally->runs, tally->edges, tally->features, tally->corpus_count, runs_per_second(tally),
            faults[FAULT_MEMORY], faults[FAULT_TIMEOUT], faults[FAULT_CRASH] + faults[FAULT_LEAK],
            tally_seconds(tally), processes);
}

void tally_print_final(const struct tally *tally)
{
    libfuzzer_print_stats(STDERR_FILENO, tally->runs, tally->new_units, tally->slowest_seconds,
                          clock_now_ms() - tally->started_ms);
}

struct tally tally_sum(const struct tally *tallies, unsigned count, uint64_t started_ms)
{
    struct tally sum = { .started_ms = started_ms };
    for (const struct tally *one = tallies; one < tallies + count; one++) {
        sum.runs += one->runs;
        sum.new_units += one->new_units;
        sum.edges = MAX(sum.edges, one->edges);
        sum.features = MAX(sum.features, one->features);
        sum.corpus_count = MAX(sum.corpus_count, one->corpus_count);
        sum.slowest_seconds = MAX(sum.slowest_seconds, one->slowest_seconds);
        for (unsigned kind = 0; kind < FAULT_KIND_COUNT; kind++)
            sum.faults[kind] += one->faults[kind];
    }
    return sum;
}
