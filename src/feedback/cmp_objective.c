/* The bytes that a run has matched, summed over the program's comparisons. */
#include "config.h"
#include "feedback/objective.h"
#include "protocol/instrumentation.h"

static uint8_t *watch(struct seen *seen)
{
    seen->watch_sites = true;
    return seen->sites;
}

static struct trace of_run(const struct run_result *run, __attribute__((unused)) uint32_t *room)
{
    return run->sites;
}

/* Once a call such as strcmp has matched, longer equal operands are no better. */
static uint8_t score(uint32_t cell)
{
    return cell_value(cell) & SITE_COMPLETE ? UINT8_MAX : cell_value(cell);
}

const struct objective cmp_objective = {
    .name = "cmp",
    .unit = "bytes",
    .record_key = "max_cmp_bytes",
    .counter = COUNTER_CMP_BYTES,
    .record_step = CMP_RECORD_STEP,
    .rises_by_bytes = true,
    .sites = &(const struct site_records){ MAP_MAX_SITES, watch, of_run, score },
};
