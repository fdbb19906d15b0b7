/* Calibrates an entry on its first visit. Most finds never get one, and so cost nothing. */
#include "campaign/calibration.h"
#include "stages/stage.h"

static bool wants(UNUSED const struct runner *runner, UNUSED const void *state,
                  const struct entry *entry)
{
    return !entry->calibrated;
}

static void run(struct runner *runner, UNUSED void *state, struct entry *entry,
                struct budget budget)
{
    calibrate(runner, entry, (unsigned)budget.runs);
}

const struct stage stage_calibration = {
    .name = "calibration",
    .terms.amount = CALIBRATION_FAST_RUNS,
    .wants = wants,
    .run = run,
};
