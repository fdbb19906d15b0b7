#include "tools/reduce/best_entries.h"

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

static void contest(struct best_entries *best, size_t number, double value, size_t input)
{
    best->records = memory_grow(best->records, &best->capacity, number + 1, sizeof *best->records);
    if (value > best->records[number].value)
        best->records[number] = (struct record){ value, input };
}

void best_entries_offer(struct best_entries *best, size_t input, const struct run_result *result)
{
    struct objective_values values = objectives_of_run(result);
    for (size_t i = 0; i < USUAL_OBJECTIVE_COUNT; i++)
        contest(best, i, values.value[i], input);

    contest(best, FIRST_STACK_SLOT + stack_slot(result->deepest_function),
            stack_step(result->counters[COUNTER_STACK_BYTES]), input);

    for (uint32_t i = 0; i < result->sites.count; i++) {
        uint32_t cell = result->sites.cells[i];
        contest(best, FIRST_SITE + cell_index(cell), cell_value(cell), input);
    }
}

void best_entries_choose(const struct best_entries *best, bool *keep)
{
    for (size_t i = 0; i < best->capacity; i++)
        if (best->records[i].value > 0)
            keep[best->records[i].input] = true;
}

void best_entries_free(struct best_entries *best)
{
    free(best->records);
    *best = (struct best_entries){ 0 };
}
