#include "graph/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

static struct adjacency sort_links(const struct graph *graph, const struct link *links,
                                   size_t count, bool by_end)
{
    struct adjacency sorted = { memory_alloc(count, sizeof *links),
                                memory_alloc(graph->node_count + 1, sizeof(uint32_t)) };
    for (size_t i = 0; i < count; i++)
        sorted.first[by_end ? links[i].to : links[i].from]++;
    for (size_t node = 1; node <= graph->node_count; node++)
        sorted.first[node] += sorted.first[node - 1];
    for (size_t i = count; i-- > 0;)
        sorted.links[--sorted.first[by_end ? links[i].to : links[i].from]] = links[i];
    return sorted;
}

void graph_connect(struct graph *graph, const struct link *links, size_t link_count)
{
    graph->out = sort_links(graph, links, link_count, false);
    graph->in = sort_links(graph, links, link_count, true);
    for (size_t i = 0; i < graph->way_count; i++)
        graph->nodes[graph->ways[i].from].is_branch = true;

    for (uint32_t node = 0; node < graph->node_count; node++)
        graph->edge_limit = MAX(graph->edge_limit, graph->nodes[node].edge + 1);
    graph->node_of_edge = memory_alloc(graph->edge_limit, sizeof(uint32_t));
    memset(graph->node_of_edge, 0xff, graph->edge_limit * sizeof(uint32_t));
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].edge)
            graph->node_of_edge[graph->nodes[node].edge] = node;
}

void graph_free(struct graph *graph)
{
    free(graph->nodes);
    free(graph->ways);
    free(graph->out.links);
    free(graph->out.first);
    free(graph->in.links);
    free(graph->in.first);
    free(graph->node_of_edge);
    name_list_free(&graph->texts);
    *graph = (struct graph){ 0 };
}

struct node_set node_set_create(const struct graph *graph)
{
    return (struct node_set){ memory_alloc(graph->node_count, sizeof(bool)),
                              memory_alloc(graph->node_count, sizeof(uint32_t)), 0 };
}

void node_set_free(struct node_set *set)
{
    free(set->has);
    free(set->members);
    *set = (struct node_set){ 0 };
}

void node_set_clear(struct node_set *set)
{
    while (set->count > 0)
        set->has[set->members[--set->count]] = false;
}

static bool proves_its_end(const struct graph *graph, const struct link *link)
{
    uint8_t end = graph->nodes[link->to].kind;
    return link->kind == LINK_HOLD || (link->kind == LINK_FLOW && end == NODE_JOIN) ||
           (link->kind == LINK_REFER && end == NODE_DATA);
}

static bool proves_its_start(const struct graph *graph, const struct link *link)
{
    uint8_t start = graph->nodes[link->from].kind;
    return link->kind == LINK_FLOW && (start == NODE_FORK || start == NODE_FUNCTION);
}

void graph_add_reached(const struct graph *graph, struct trace edges, struct node_set *reached)
{
    size_t next = reached->count;
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t edge = cell_index(edges.cells[i]);
        if (edge < graph->edge_limit && graph->node_of_edge[edge] != NO_NODE)
            node_set_add(reached, graph->node_of_edge[edge]);
    }
    for (; next < reached->count; next++) {
        uint32_t node = reached->members[next];
        FOR_EACH_LINK (link, graph->out, node)
            if (proves_its_end(graph, link))
                node_set_add(reached, link->to);
        if (graph->nodes[node].kind == NODE_PLACE)
            continue;
        FOR_EACH_LINK (link, graph->in, node)
            if (proves_its_start(graph, link))
                node_set_add(reached, link->from);
    }
}

bool graph_is_left(const struct graph *graph, const struct node_set *reached, uint32_t block)
{
    FOR_EACH_LINK (link, graph->out, block)
        if (link->kind == LINK_FLOW && reached->has[link->to])
            return true;
    return false;
}

static bool has_no_counter(const struct node *node)
{
    return node->kind == NODE_FORK || node->kind == NODE_FUNCTION || node->kind == NODE_PLACE;
}

void graph_add_unsure(const struct graph *graph, const struct node_set *run,
                      struct node_set *unsure)
{
    size_t next = unsure->count;
    for (size_t i = 0; i < run->count; i++) {
        bool is_left = graph_is_left(graph, run, run->members[i]);
        FOR_EACH_LINK (link, graph->out, run->members[i])
            if (!is_left && link->kind <= LINK_CALL && !run->has[link->to] &&
                has_no_counter(&graph->nodes[link->to]))
                node_set_add(unsure, link->to);
    }
    for (; next < unsure->count; next++)
        FOR_EACH_LINK (link, graph->out, unsure->members[next])
            if (link_leads_to_code(link) && link->kind != LINK_REFER &&
                has_no_counter(&graph->nodes[link->to]))
                node_set_add(unsure, link->to);
}
