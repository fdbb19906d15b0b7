/* The objectives, as rows of a table. A row's number is its place in struct objective_values and
 * its bit in a combination. The last rows are for those that the program declares. */
#ifndef MOBFUZZ_FEEDBACK_OBJECTIVES_H
#define MOBFUZZ_FEEDBACK_OBJECTIVES_H

#include <stdbool.h>

#include "base/error.h"
#include "feedback/objective.h"

/* The one row that others know, since the bandit's reward weighs every round by its speed. */
enum { OBJECTIVE_SPEED };

/* The paper's three, which come first. The reports have a place for them even when not in use. */
#define USUAL_OBJECTIVE_COUNT 3
#define USUAL_OBJECTIVES      ((combination)((1u << USUAL_OBJECTIVE_COUNT) - 1))

/* The rows change only by objectives_choose, which adds the program's own. */
unsigned objective_count(void);
unsigned objective_first_own(void);
const struct objective *objective_at(unsigned row);

/* objective_count() if there is none. */
unsigned objective_named(const char *name);

/* Those that a run has only if its batch asks for them. */
combination objectives_on_request(void);

/* True if some value of the run is one that takes time by its nature. */
bool objectives_explain_slowness(const struct run_result *run);

/* Every objective's value, whether it is in use or not. An inverse one whose counter is 0 is taken
 * from the run's time. */
struct objective_values objectives_of_run(const struct run_result *run);

/* A list holds names joined by commas or plus signs, as in "speed,stack". NULL is the default. */
bool objectives_list_has(const char *list, const char *name);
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
