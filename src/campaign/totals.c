#include "campaign/totals.h"

#include <assert.h>
#include <string.h>

struct totals totals_start(void)
{
    static const char *const names[] = { "seeds", "calibration", "trim", "compare", "deterministic",
                                         "havoc", "custom",      "nic",  "sync",    "sanitizer" };
    struct totals totals = { 0 };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        totals_of_stage(&totals, names[i]);
    return totals;
}

struct stage_totals *totals_of_stage(struct totals *totals, const char *name)
{
    for (size_t i = 0; i < totals->stage_count; i++)
        if (strcmp(totals->stages[i].name, name) == 0)
            return &totals->stages[i];
    assert(totals->stage_count < STAGES_MAX);
    totals->stages[totals->stage_count].name = name;
    return &totals->stages[totals->stage_count++];
}

void totals_exchange(struct totals *totals, struct counters *counters)
{
    COUNTER(counters, totals->runs, "runs");
    COUNTER(counters, totals->crashes, "crashes");
    COUNTER(counters, totals->timeouts, "timeouts");
    COUNTER(counters, totals->slowest_ns, "slowest_ns");
    COUNTER(counters, totals->runs_at_last_crash, "runs_at_last_crash");
    COUNTER(counters, totals->front_entries, "front_entries");
    COUNTER(counters, totals->last_find_unix, "last_find");
    COUNTER(counters, totals->last_crash_unix, "last_crash");
    COUNTER(counters, totals->last_hang_unix, "last_hang");
    COUNTER(counters, totals->earlier_run_time_ms, "run_time_ms");
    for (size_t i = 0; i < totals->stage_count; i++) {
        struct stage_totals *stage = &totals->stages[i];
        COUNTER(counters, stage->starts, "stage.%s.starts", stage->name);
        COUNTER(counters, stage->runs, "stage.%s.runs", stage->name);
        COUNTER(counters, stage->finds, "stage.%s.finds", stage->name);
        COUNTER(counters, stage->ns, "stage.%s.ns", stage->name);
    }
    for (size_t i = 0; i < MUTATION_COUNT; i++) {
        COUNTER(counters, totals->operator_runs[i], "operator.%s.runs", mutations[i].name);
        COUNTER(counters, totals->operator_finds[i], "operator.%s.finds", mutations[i].name);
    }
}
