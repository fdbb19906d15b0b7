#include "campaign/health.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/numbers.h"
#include "feedback/objectives.h"

/* Fewer runs than these say nothing about their timeouts, or about coverage. */
#define TIMEOUT_SAMPLE_RUNS  20u
#define COVERAGE_SAMPLE_RUNS 200u

/* A slow program's coverage is looked at after this long instead of after STILL_OBJECTIVE_RUNS. */
#define COVERAGE_SAMPLE_MS 10000u

/* Timeouts are counted anew this often, so that a good first day cannot hide a bad second one. */
#define STRETCH_MS 300000u

static void begin_stretch(struct health *health, const struct campaign *campaign)
{
    health->stretch_started_ms = clock_now_ms();
    health->stretch_runs = campaign->totals.runs;
    health->stretch_timeouts = campaign->totals.timeouts;
}

struct health health_start(const struct campaign *campaign)
{
    struct health health = { .first_run = campaign->totals.runs };
    begin_stretch(&health, campaign);
    return health;
}

static void check_timeouts(struct health *health, const struct campaign *campaign)
{
    uint64_t runs = campaign->totals.runs - health->stretch_runs;
    uint64_t timeouts = campaign->totals.timeouts - health->stretch_timeouts;
    if (runs < TIMEOUT_SAMPLE_RUNS || health->has_told_of_timeouts)
        return;
    health->has_told_of_timeouts = timeouts > runs / 2;
    if (health->has_told_of_timeouts)
        log_warning("Most runs time out: %" PRIu64 " of the last %" PRIu64
                    ", at %u ms. If they are "
                    "only slow, raise -t. If they never end, see hangs/ and mend that first.",
                    timeouts, runs, campaign->faults.timeout_ms);
    if (clock_now_ms() - health->stretch_started_ms >= STRETCH_MS)
        begin_stretch(health, campaign);
}

/* Edges that vary by themselves do not count. */
static bool input_has_mattered(const struct campaign *campaign)
{
    const struct queue *queue = &campaign->store.queue;
    const struct entry *steady = NULL;
    uint32_t fewest_edges = UINT32_MAX;
    for (size_t i = 0; i < queue->count; i++) {
        const struct entry *entry = queue->entries[i];
        if (!entry->calibrated)
            continue;
        fewest_edges = MIN(fewest_edges, entry->edge_count);
        if (steady && !entry->variable && entry->trace_hash != steady->trace_hash)
            return true;
        steady = entry->variable ? steady : entry;
    }
    return campaign->faults.has_crash ||
           campaign->feedback.edges_found >
               (uint64_t)fewest_edges + campaign->feedback.unstable_edges;
}

static bool has_moved(const struct campaign *campaign, unsigned objective)
{
    const struct queue *queue = &campaign->store.queue;
    for (size_t i = 0; i < queue->count; i++) {
        const struct entry *entry = queue->entries[i];
        if (entry->measured &&
            entry->values.value[objective] != campaign->feedback.records.value[objective])
            return true;
    }
    return false;
}

static void warn_of_still_objectives(const struct campaign *campaign)
{
    for (unsigned objective = 0; objective < objective_count(); objective++)
        if (combination_has(campaign->search->bandit.config.objectives, objective) &&
            !objective_at(objective)->is_inverse && !has_moved(campaign, objective))
            log_warning("The %s objective has not moved in %u runs. The program may have no use "
                        "for it, or the code that does may not be instrumented.",
                        objective_at(objective)->name, STILL_OBJECTIVE_RUNS);
}

void health_check(struct health *health, const struct campaign *campaign)
{
    check_timeouts(health, campaign);

    uint64_t runs = campaign->totals.runs - health->first_run;
    bool has_had_time =
        campaign_is_finished(campaign) ||
        clock_now_ns() - campaign->clock.started_ns >= COVERAGE_SAMPLE_MS * NS_PER_MS;
    if (!health->has_checked_coverage &&
        runs >= (has_had_time ? COVERAGE_SAMPLE_RUNS : STILL_OBJECTIVE_RUNS)) {
        health->has_checked_coverage = true;
        if (!campaign->settings->target.uninstrumented && !input_has_mattered(campaign)) {
            log_warning("No mutant has done anything new: coverage does not depend on the input. "
                        "Check that the program reads it "
                        "from @@ or standard input, that the code which does is instrumented, and "
                        "that a seed is valid.%s",
                        executor_status(campaign->executor)->kind == EXECUTOR_PERSISTENT
                            ? " If its loop may be reading stale input, try --executor fork."
                            : "");
            health->has_checked_objectives = true;
        }
    }
    if (!health->has_checked_objectives && runs >= STILL_OBJECTIVE_RUNS) {
        health->has_checked_objectives = true;
        warn_of_still_objectives(campaign);
    }
}
