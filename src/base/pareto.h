/* Pareto fronts, and the ranking of NSGA-II. Only the chosen objectives count, of which there is
 * at least one, and each is maximised. The caller owns every array; each has room for count items.
 */
#ifndef MOBFUZZ_BASE_PARETO_H
#define MOBFUZZ_BASE_PARETO_H

#include <stdbool.h>
#include <stddef.h>

#include "base/objective_set.h"

/* True if a is at least as good as b in every chosen objective. */
bool pareto_covers(const struct objective_values *a, const struct objective_values *b,
                   combination chosen);

/* Writes the indexes of the points that no other dominates to front, in ascending order, and
 * returns how many there are. Of equal points only the first is listed. Takes O(n log n) for up to
 * three objectives, and at worst n times the front's size for more. */
size_t pareto_front(const struct objective_values *points, size_t count, combination chosen,
                    size_t *front);

struct pareto_place {
    size_t index;    /* of the point */
    unsigned rank;   /* its front: 0 if nothing dominates it. Equal points share a front. */
    double crowding; /* the room around it in its front: infinite at the ends, 0 for a repeat */
};

/* Orders the points from best to worst: by rank, then by falling crowding distance, then by index.
 * Of equal points, all but the first are repeats. Meant for hundreds of points. */
void pareto_sort(const struct objective_values *points, size_t count, combination chosen,
                 struct pareto_place *places);

#endif
