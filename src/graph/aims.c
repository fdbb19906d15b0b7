#include "graph/aims.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"

/* The weight of an edge halves up to this distance, and is 1 from there on. */
#define WEIGHED_STEPS 32u

/* A search backwards from one group's aims, the nearest nodes first. */
struct backward_search {
    struct aims *aims;
    size_t group;
    struct node_set found;
    struct node_set credited;
};

static void step_back(struct backward_search *search, uint32_t node, bool over_branches)
{
    const struct graph *graph = &search->aims->graph;
    FOR_EACH_LINK (link, graph->in, node) {
        bool is_branch = link->kind == LINK_REFER ||
                         (link->kind == LINK_FLOW && graph->nodes[link->from].is_branch);
        if (link_leads_to_code(link) && is_branch == over_branches)
            node_set_add(&search->found, link->from);
    }
}

/* A block without a counter passes its nearness on to those whose counters stand for it. */
static void credit(struct backward_search *search, uint32_t block, uint8_t nearness)
{
    struct aims *aims = search->aims;
    struct node_set *credited = &search->credited;
    size_t next = credited->count;
    for (node_set_add(credited, block); next < credited->count; next++) {
        uint32_t number = credited->members[next];
        const struct node *node = &aims->graph.nodes[number];
        if (node->edge)
            aims->nearness[node->edge * aims->group_count + search->group] = nearness;
        FOR_EACH_LINK (link, aims->graph.out, number)
            if (node->kind == NODE_FORK && link->kind == LINK_FLOW)
                node_set_add(credited, link->to);
    }
}

static void measure_group(struct backward_search *search)
{
    const struct found_aims *all = &search->aims->found;
    size_t groups = search->aims->group_count;
    struct node_set *found = &search->found;
    node_set_clear(found);
    node_set_clear(&search->credited);
    for (size_t i = all->count * search->group / groups;
         i < all->count * (search->group + 1) / groups; i++)
        for (size_t place = 0; place < all->items[i].place_count; place++)
            node_set_add(found, all->items[i].places[place]);

    uint8_t nearness = AIM_REACHED;
    for (size_t next = 0; next<found->count; nearness -= nearness> 1) {
        for (size_t i = next; i < found->count; i++)
            step_back(search, found->members[i], false);
        for (size_t end = found->count; next < end; next++) {
            credit(search, found->members[next], nearness);
            step_back(search, found->members[next], true);
        }
    }
}

static void weigh_edges(struct aims *aims)
{
    for (uint32_t edge = 0; edge < aims->graph.edge_limit; edge++) {
        unsigned best = 0;
        for (size_t group = 0; group < aims->group_count; group++)
            best = MAX(best, aims->nearness[edge * aims->group_count + group]);
        unsigned distance = MIN(AIM_REACHED - best, WEIGHED_STEPS);
        aims->weights[edge] = best ? UINT64_C(1) << (WEIGHED_STEPS - distance) : 0;
    }
}

bool aims_init(struct aims *aims, struct graph graph, const struct aim_list *list,
               struct error *err)
{
    *aims = (struct aims){ .graph = graph,
                           .reached = node_set_create(&graph),
                           .unsure = node_set_create(&graph),
                           .of_crash = node_set_create(&graph) };
    if (!aims_look_up(&aims->found, list, &aims->graph, err))
        return false;
    aims->group_count = MIN(aims->found.count, AIM_GROUPS);
    aims->nearness = memory_alloc(graph.edge_limit, aims->group_count);
    aims->weights = memory_alloc(graph.edge_limit, sizeof *aims->weights);

    struct backward_search search = { aims, 0, node_set_create(&graph), node_set_create(&graph) };
    for (; search.group < aims->group_count; search.group++)
        measure_group(&search);
    node_set_free(&search.found);
    node_set_free(&search.credited);
    weigh_edges(aims);
    return true;
}

void aims_free(struct aims *aims)
{
    graph_free(&aims->graph);
    found_aims_free(&aims->found);
    node_set_free(&aims->reached);
    node_set_free(&aims->unsure);
    node_set_free(&aims->of_crash);
    free(aims->nearness);
    free(aims->weights);
    *aims = (struct aims){ 0 };
}

uint64_t aims_note_run(struct aims *aims, struct trace edges)
{
    graph_add_reached(&aims->graph, edges, &aims->reached);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < edges.count; i++)
        if (cell_index(edges.cells[i]) < aims->graph.edge_limit)
            sum += aims->weights[cell_index(edges.cells[i])];
    return sum;
}

void aims_note_crash(struct aims *aims, struct trace edges)
{
    node_set_clear(&aims->of_crash);
    graph_add_reached(&aims->graph, edges, &aims->of_crash);
    graph_add_unsure(&aims->graph, &aims->of_crash, &aims->unsure);
}

struct aim_nearness aims_nearness_of(const struct aims *aims, struct trace edges)
{
    struct aim_nearness best = { 0 };
    for (uint32_t i = 0; i < edges.count && cell_index(edges.cells[i]) < aims->graph.edge_limit;
         i++) {
        const uint8_t *row = &aims->nearness[cell_index(edges.cells[i]) * aims->group_count];
        for (size_t group = 0; group < aims->group_count; group++)
            best.of_group[group] = MAX(best.of_group[group], row[group]);
    }
    return best;
}

bool aim_is_among(const struct aim *aim, const struct node_set *set)
{
    for (size_t i = 0; i < aim->place_count; i++)
        if (set->has[aim->places[i]])
            return true;
    return false;
}

size_t aims_count_reached(const struct aims *aims)
{
    size_t count = 0;
    for (size_t i = 0; i < aims->found.count; i++)
        count += aim_is_among(&aims->found.items[i], &aims->reached);
    return count;
}
