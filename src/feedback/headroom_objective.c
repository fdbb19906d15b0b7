/* How near a run came to a fault, summed over the sites where the program could have one. The scale
 * is in protocol/headroom.h. */
#include "feedback/objective.h"

static uint8_t *watch(struct seen *seen)
{
    return seen->headroom;
}

static struct trace of_run(const struct run_result *run, __attribute__((unused)) uint32_t *room)
{
    return run->headroom;
}

const struct objective headroom_objective = {
    .name = "headroom",
    .unit = "steps",
    .record_key = "max_headroom_score",
    .counter = COUNTER_HEADROOM_SCORE,
    .sites = &(const struct site_records){ MAP_MAX_SITES, watch, of_run, cell_value },
    .on_request = true,
    .follows_sites = true,
};
