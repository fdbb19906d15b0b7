/* The objectives, as rows of a table. A row's number is its place in struct objective_values and
 * its bit in a combination. To add an objective, add a row. */
#ifndef MOBFUZZ_FEEDBACK_OBJECTIVES_H
#define MOBFUZZ_FEEDBACK_OBJECTIVES_H

#include <stdbool.h>

#include "base/error.h"
#include "base/objective_set.h"
#include "base/run.h"

enum { OBJECTIVE_SPEED, OBJECTIVE_STACK, OBJECTIVE_CMP, OBJECTIVE_COUNT };

#define ALL_OBJECTIVES ((combination)((1u << OBJECTIVE_COUNT) - 1))

struct objective {
    const char *name;
    const char *unit;    /* of value */
    bool needs_counters; /* only a target with our runtime has it */
    double (*value)(const struct run_result *run);
};

/* Speed is 1 / work, or 1 / nanoseconds for a run that counted no work. */
extern const struct objective objective_table[OBJECTIVE_COUNT];

/* Every objective's value, whether it is in use or not. */
struct objective_values objectives_of_run(const struct run_result *run);

/* The objectives that a target has. */
combination objectives_available(bool has_counters);

/* Reads names joined by commas or plus signs, as in "speed,stack". There must be at least one. */
bool objectives_parse(const char *list, combination *set, struct error *err);

struct combination_name {
    char text[OBJECTIVE_MAX * 16];
};

/* Such as "speed+stack", in the table's order; "none" for the empty set. */
struct combination_name combination_name(combination set);

#endif
