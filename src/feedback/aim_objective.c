/* How near a run came to the code that --aim names, by graph/aims.h. Its one site is the whole
 * program, where a run is kept for each quarter of a doubling. */
#include <math.h>

#include "feedback/objective.h"

#define STEPS_PER_DOUBLING 4

/* The target is not told: an aimed campaign asks for every trace. */
static uint8_t *watch(__attribute__((unused)) struct seen *seen)
{
    static uint8_t best_step;
    best_step = 0;
    return &best_step;
}

static uint64_t measure(const struct run_result *run)
{
    return run->nearness;
}

static struct trace of_run(const struct run_result *run, uint32_t *room)
{
    *room = (uint8_t)(STEPS_PER_DOUBLING * log2(1 + (double)run->nearness));
    return (struct trace){ room, 1 };
}

const struct objective aim_objective = {
    .name = "aim",
    .unit = "points",
    .record_key = "max_nearness",
    .measure = measure,
    .sites = &(const struct site_records){ 1, watch, of_run, cell_value },
};
