/* How near runs come to the code that --aim names, and which of it they have reached.
 *
 * An edge's distance from an aim is the fewest branches on a way from the one to the other, into
 * calls but not out of them. Taking a function's address counts as a call behind one branch. */
#ifndef MOBFUZZ_GRAPH_AIMS_H
#define MOBFUZZ_GRAPH_AIMS_H

#include "base/hash_map.h"
#include "base/hash_set.h"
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
    uint64_t *weights; /* by edge */

    /* A row stands for a block. Its number is the block's edge, or is past all edges. */
    struct hash_map row_of_site;
    struct aim_cell {
        uint8_t nearness; /* as in struct aim_nearness */
        bool follows;     /* it is a few branches after an aim */
        bool is_noted;    /* by aims_note_news */
    } * cells;            /* by row and then by group */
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

/* A nearness to a group also stands for a zone: the last branches of the way up to that point and,
 * if it is an aim, the first after it. With 0 for a group, that has no part in the zone. */

/* True if the zone has one of these edges that no earlier call had. */
bool aims_note_news(struct aims *aims, size_t group, uint8_t nearness, struct trace edges);

/* 0 if the run came as near as that to any of the zone's groups. */
unsigned aims_steps_short_of(const struct aims *aims, const struct aim_nearness *zone,
                             struct trace edges);

/* Hashes, to be freed, of the run's edges in the zone, each with every hit count up to its own, and
 * of the operands that it has logged there. */
struct hash_set aims_list_facts(struct aims *aims, const struct aim_nearness *zone,
                                const struct run_result *run);

bool aim_is_among(const struct aim *aim, const struct node_set *set);
size_t aims_count_reached(const struct aims *aims);

#endif
