#include "tools/reduce/record_holders.h"

#include <stdlib.h>

#include "base/memory.h"
#include "feedback/objectives.h"
#include "protocol/seen.h"

/* The records lie in one array: the objectives, then the stack slots, then the sites. */
#define FIRST_STACK_SLOT ((size_t)USUAL_OBJECTIVE_COUNT)
#define FIRST_SITE       (FIRST_STACK_SLOT + STACK_SLOTS)

struct record {
    double value; /* 0 until an input holds it */
    size_t input;
};

static void contest(struct record_holders *holders, size_t number, double value, size_t input)
{
    holders->records =
        memory_grow(holders->records, &holders->capacity, number + 1, sizeof *holders->records);
    if (value > holders->records[number].value)
        holders->records[number] = (struct record){ value, input };
}

void record_holders_offer(struct record_holders *holders, size_t input,
                          const struct run_result *result)
{
    struct objective_values values = objectives_of_run(result);
    for (size_t i = 0; i < USUAL_OBJECTIVE_COUNT; i++)
        contest(holders, i, values.value[i], input);

    contest(holders, FIRST_STACK_SLOT + stack_slot(result->deepest_function),
            stack_step(result->counters[COUNTER_STACK_BYTES]), input);

    for (uint32_t i = 0; i < result->sites.count; i++) {
        uint32_t cell = result->sites.cells[i];
        contest(holders, FIRST_SITE + cell_index(cell), cell_value(cell), input);
    }
}

void record_holders_choose(const struct record_holders *holders, bool *keep)
{
    for (size_t i = 0; i < holders->capacity; i++)
        if (holders->records[i].value > 0)
            keep[holders->records[i].input] = true;
}

void record_holders_free(struct record_holders *holders)
{
    free(holders->records);
    *holders = (struct record_holders){ 0 };
}
