#include "report/status.h"

#include <math.h>

#include "base/numbers.h"
#include "feedback/objectives.h"

/* The speed shown forgets the past with this time constant: steady enough to read, yet a slow
 * entry shows within a few seconds. */
#define REPORT_SPEED_MEMORY_MS 3000

static double percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100.0 * (double)MIN(part, whole) / (double)whole : 0;
}

double status_coverage_percent(const struct status *status)
{
    return percent(status->now.coverage.edges, status->now.coverage.map_edges);
}

double status_stability_percent(const struct status *status)
{
    return 100 - percent(status->now.coverage.variable_edges, status->now.coverage.edges);
}

uint64_t status_record(const struct status *status, unsigned objective)
{
    double record = status->now.bandit.records.value[objective];
    if (!(record > 0))
        return 0;
    double amount = round(objective == OBJECTIVE_SPEED ? 1 / record : record);
    return amount < 0x1p64 ? (uint64_t)amount : UINT64_MAX;
}

struct words status_record_key(unsigned objective)
{
    const struct objective *row = objective_at(objective);
    return words_format("%s%s", row->record_key,
                        objective >= objective_first_own() ? row->name : "");
}

bool status_shows(const struct status *status, unsigned objective)
{
    return combination_has(USUAL_OBJECTIVES | status->now.bandit.objectives, objective);
}

double speedometer_read(struct speedometer *meter, uint64_t count, uint64_t now_ms)
{
    double elapsed_ms = (double)(now_ms - meter->last_ms);
    double kept = exp(-elapsed_ms / REPORT_SPEED_MEMORY_MS);
    meter->recent_count = meter->recent_count * kept + (double)(count - meter->last_count);
    meter->recent_ms = meter->recent_ms * kept + elapsed_ms;
    meter->last_count = count;
    meter->last_ms = now_ms;
    return meter->recent_ms > 0 ? 1000 * meter->recent_count / meter->recent_ms : 0;
}
