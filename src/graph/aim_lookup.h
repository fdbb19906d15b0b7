/* Finds the code that --aim names. */
#ifndef MOBFUZZ_GRAPH_AIM_LOOKUP_H
#define MOBFUZZ_GRAPH_AIM_LOOKUP_H

#include "graph/aim_list.h"
#include "graph/graph.h"

/* A function, or one line that has code. A run reaches it if it reaches any of its places. */
struct aim {
    char *name;
    uint32_t *places;
    size_t place_count;
    size_t place_capacity;
};

/* All zero is empty. */
struct found_aims {
    struct aim *items;
    size_t count;
    size_t capacity;
    struct name_list passed_over; /* a diff's C and C++ files that gave no aim */
};

/* A name that matches nothing is an
 * error that offers the nearest ones; a diff's other changes are passed over. Free the aims in any
 * case. */
bool aims_look_up(struct found_aims *found, const struct aim_list *list, const struct graph *graph,
                  struct error *err);
void found_aims_free(struct found_aims *found);

#endif
