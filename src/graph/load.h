/* Reads the graph of a target from the files of its program and libraries. */
#ifndef MOBFUZZ_GRAPH_LOAD_H
#define MOBFUZZ_GRAPH_LOAD_H

#include "executor/executor.h"
#include "graph/graph.h"

/* Only the files that the target has loaded so far count, so run an input first. Fails if none has
 * a graph, and warns of each that lacks one otherwise. On failure there is nothing to free. */
bool graph_load(struct graph *graph, const struct executor *executor, struct error *err);

#endif
