#include "stages/stages.h"

#include <stdlib.h>

#include "base/memory.h"
#include "stages/stage.h"

extern const struct stage stage_aim, stage_calibration, stage_trim, stage_input_to_state,
    stage_short_deterministic, stage_full_deterministic, stage_custom, stage_harness_mutator,
    stage_havoc, stage_nic, stage_sanitizer, stage_sync;

static const struct stage *const table[] = {
    &stage_aim, /* chooses its own entries */
    &stage_calibration,
    &stage_trim,
    &stage_input_to_state,
    &stage_short_deterministic,
    &stage_full_deterministic,
    &stage_custom,
    &stage_harness_mutator,
    &stage_havoc,
    &stage_sanitizer, /* takes its sample from the batch before it */
    &stage_sync,
    &stage_nic,
};

struct stages {
    struct runner *runner;
    void *states[COUNT_OF(table)];
};

struct stages *stages_create(struct runner *runner)
{
    struct stages *stages = memory_alloc(1, sizeof *stages);
    stages->runner = runner;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        stages->states[i] = memory_alloc(1, table[i]->state_bytes);
        runner_spent_ns(runner, table[i]->name);
    }
    return stages;
}

void stages_open(struct stages *stages)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i]->open)
            table[i]->open(stages->runner, stages->states[i]);
}

struct budget stages_run(struct stages *stages, enum trigger trigger, struct entry *entry)
{
    struct runner *runner = stages->runner;
    struct budget spent = { 0 };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const struct stage *stage = table[i];
        if (stage->terms.trigger != trigger || !runner_allows(runner, stage->name, &stage->terms) ||
            (stage->wants && !stage->wants(runner, stages->states[i], entry)))
            continue;
        uint64_t started_ns = runner_now_ns(runner);
        uint64_t runs_before = runner_progress(runner).campaign_runs;
        stage->run(runner, stages->states[i], entry,
                   search_budget(runner_search(runner), &stage->terms, started_ns));
        const struct budget used = { runner_progress(runner).campaign_runs - runs_before,
                                     runner_now_ns(runner) - started_ns };
        search_on_stage(runner_search(runner), &stage->terms, used);
        if (stage->terms.length == LENGTH_ENERGY) {
            spent.runs += used.runs;
            spent.ns += used.ns;
        }
    }
    return spent;
}

void stages_destroy(struct stages *stages)
{
    for (size_t i = COUNT_OF(table); i-- > 0;) {
        if (table[i]->close)
            table[i]->close(stages->runner, stages->states[i]);
        free(stages->states[i]);
    }
    free(stages);
}
