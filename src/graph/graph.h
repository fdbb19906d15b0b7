/* The flow graph of a whole program: its modules' records of protocol/graph.h, joined by the names
 * and places that they share. Nodes are known by their numbers. */
#ifndef MOBFUZZ_GRAPH_GRAPH_H
#define MOBFUZZ_GRAPH_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/folder.h"
#include "base/run.h"
#include "protocol/graph.h"

#define NO_NODE UINT32_MAX

/* Equal texts of a graph have the same address. None is NULL. */
struct node {
    const char *name; /* of a function or data; for a place, that of its function */
    const char *file;
    uint32_t line;
    uint32_t edge; /* in the map; 0 if it has none */
    uint8_t kind;
    bool is_branch;
};

struct link {
    uint32_t from;
    uint32_t to;
    uint32_t detail;
    uint8_t kind;
};

/* One way out of a branch. Those of a branch are neighbours, and may share their end. */
struct way {
    uint32_t from;
    uint32_t to;
    uint32_t place;
    uint32_t site;
    uint32_t sources;
    uint8_t relation;
    uint8_t bits;
    uint64_t low;
    uint64_t high;
    const char *subject; /* such as "verbose" or "getenv()" */
    const char *literal; /* a string that this function was given */
};

/* Those of node n are from first[n] up to first[n + 1]. */
struct adjacency {
    struct link *links;
    uint32_t *first;
};

/* All zero is an empty graph. */
struct graph {
    struct node *nodes;
    size_t node_count;
    struct way *ways;
    size_t way_count;
    struct adjacency out;
    struct adjacency in;
    uint32_t *node_of_edge; /* NO_NODE for the counter of a conditional move */
    uint32_t edge_limit;
    struct name_list texts;
};

#define FOR_EACH_LINK(link_, adjacency, node)                                                      \
    for (const struct link *(link_) = (adjacency).links + (adjacency).first[node];                 \
         (link_) < (adjacency).links + (adjacency).first[(node) + 1]; (link_)++)

/* Fills in what follows from the nodes, the ways and these links. */
void graph_connect(struct graph *graph, const struct link *links, size_t link_count);
void graph_free(struct graph *graph);

static inline bool node_is_block(const struct node *node)
{
    return node->kind <= NODE_DEAD;
}

/* True if running code can go that way, now or through a pointer. */
static inline bool link_leads_to_code(const struct link *link)
{
    return link->kind <= LINK_HOLD;
}

/* Its members are in the order of their adding, so it is also the queue of a search. */
struct node_set {
    bool *has;
    uint32_t *members;
    size_t count;
};

struct node_set node_set_create(const struct graph *graph);
void node_set_free(struct node_set *set);

/* Takes time by the number of members. */
void node_set_clear(struct node_set *set);

static inline void node_set_add(struct node_set *set, uint32_t node)
{
    if (!set->has[node])
        set->members[set->count++] = node;
    set->has[node] = true;
}

/* Adds the blocks, functions and places that a run with these edges has entered, and the tables
 * that those blocks refer to. */
void graph_add_reached(const struct graph *graph, struct trace edges, struct node_set *reached);

/* True if a successor of the block is among those reached. */
bool graph_is_left(const struct graph *graph, const struct node_set *reached, uint32_t block);

/* A run that dies in a block without a counter leaves no sign of it. Takes what one crashed run has
 * reached, and adds the blocks and places where it may have ended besides. */
void graph_add_unsure(const struct graph *graph, const struct node_set *run,
                      struct node_set *unsure);

#endif
