/* The objectives, as rows of a table. A row's number is its place in struct objective_values and
 * its bit in a combination. The last rows are for those that the program declares. */
#ifndef MOBFUZZ_FEEDBACK_OBJECTIVES_H
#define MOBFUZZ_FEEDBACK_OBJECTIVES_H

#include <stdbool.h>

#include "base/error.h"
#include "base/objective_set.h"
#include "base/run.h"

enum {
    OBJECTIVE_SPEED,
    OBJECTIVE_STACK,
    OBJECTIVE_CMP,
    OBJECTIVE_HEAP,
    OBJECTIVE_WORK,
    OBJECTIVE_FIRST_OWN,
    OBJECTIVE_COUNT = OBJECTIVE_FIRST_OWN + OWN_OBJECTIVES_MAX
};

/* The paper's three, which come first. The reports have a place for them even when not in use. */
#define USUAL_OBJECTIVE_COUNT 3
#define USUAL_OBJECTIVES      ((combination)((1u << USUAL_OBJECTIVE_COUNT) - 1))

struct objective {
    char name[OBJECTIVE_NAME_BYTES];
    const char *unit;
    const char *record_key; /* in the statistics; the name of a program's own is added to it */
    enum counter counter;   /* the value, but for speed */

    /* While its record is watched, a run is kept if it beats the last one that was by more than one
     * part in this many. 0 for an objective that has only a rule of its own. */
    unsigned record_step;
};

/* Changed only by objectives_choose, which names the program's own. */
extern struct objective objective_table[OBJECTIVE_COUNT];

/* Every objective's value, whether it is in use or not. Speed is 1 / work, or 1 / nanoseconds for a
 * run that counted no work. */
struct objective_values objectives_of_run(const struct run_result *run);

/* A list holds names joined by commas or plus signs, as in "speed,stack". NULL is the default. */
bool objectives_list_has(const char *list, unsigned objective);
bool objectives_list_is_built_in(const char *list);

/* Reads the list, which may name those that the program has declared. By default the usual ones are
 * chosen, with as many of the program's as there is room for. Warns of those left out. */
bool objectives_choose(const char *list, const struct objective_names *declared, combination *set,
                       struct error *err);

/* The program's own that were chosen, in the order of their counters. */
struct objective_names objectives_own(void);

struct combination_name {
    char text[OBJECTIVE_MAX * OBJECTIVE_NAME_BYTES];
};

/* Such as "speed+stack", in the table's order; "none" for the empty set. */
struct combination_name combination_name(combination set);

#endif
