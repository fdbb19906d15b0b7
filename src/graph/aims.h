/* How near runs come to the code that --aim names, and which of it they have reached.
 *
 * An edge's distance from an aim is the fewest branches on a way from the one to the other, into
 * calls but not out of them. Taking a function's address counts as a call behind one branch. */
#ifndef MOBFUZZ_GRAPH_AIMS_H
#define MOBFUZZ_GRAPH_AIMS_H

#include "base/objective_set.h"
#include "graph/aim_lookup.h"

/* Read it freely. All zero is no aims. */
struct aims {
    struct graph graph;
    struct found_aims found;
    struct node_set reached;
    struct node_set unsure; /* where a run may have crashed */
    struct node_set of_crash;
    size_t group_count;
    uint8_t *nearness; /* by edge and then by group, as in struct aim_nearness */
    uint64_t *weights; /* by edge */
};

/* Takes the graph. Free the aims in any case. */
bool aims_init(struct aims *aims, struct graph graph, const struct aim_list *list,
               struct error *err);
void aims_free(struct aims *aims);

/* For every run, also one that died. Notes what it has reached, and returns its value in the
 * objective: the sum of its edges' weights, which halve with each step away from the nearest aim.
 */
uint64_t aims_note_run(struct aims *aims, struct trace edges);

void aims_note_crash(struct aims *aims, struct trace edges);

struct aim_nearness aims_nearness_of(const struct aims *aims, struct trace edges);

bool aim_is_among(const struct aim *aim, const struct node_set *set);
size_t aims_count_reached(const struct aims *aims);

#endif
