/* What the graph alone says of where a branch's value comes from. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_ORIGINS_H
#define MOBFUZZ_TOOLS_BLOCKERS_ORIGINS_H

#include "tools/blockers/state.h"

/* What the way needs that no input can give, such as "the option -v", to be freed; or NULL. */
char *origins_outside_need(struct blockers *blockers, const struct way *way);

/* A block that gives the branch's variable or parameter a value. */
struct setter {
    uint32_t block;
    uint32_t place;
    bool is_constant;
};

struct setters {
    struct setter *items;
    size_t count;
    size_t capacity;
};

/* Those whose value could open the way. False if it depends on more than variables and parameters.
 * Free the items in any case. */
bool origins_list_setters(struct blockers *blockers, const struct way *way,
                          struct setters *setters);

/* For a way that needs a variable to be 0, the way of an option that sets it in every run; or NULL.
 */
const struct way *origins_closing_option(struct blockers *blockers, const struct way *way);

/* What stands before an unreached block. The pointers may be NULL. */
struct guards {
    const struct way
        *telling; /* the nearest way that needs a letter or a word, or else the nearest */
    bool names_something;
    struct blocker *blocker; /* the nearest that the queue reaches */
};

struct guards origins_guards_of(struct blockers *blockers, uint32_t block);

#endif
