#include "graph/aims.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"

/* The weight of an edge halves up to this distance, and is 1 from there on. */
#define WEIGHED_STEPS 32u

/* The branches that a zone spans. */
#define STEPS_BEFORE 3u
#define STEPS_AFTER  4u

/* A function with more uses is no part of a zone, as its edges would tell of all of them. */
#define USES_MAX 3u

static struct aim_cell *cell_at(const struct aims *aims, uint32_t row, size_t group)
{
    return &aims->cells[row * aims->group_count + group];
}

/* A search from one group's aims, the nearest nodes first. */
struct graph_search {
    struct aims *aims;
    const uint32_t *row_of_node; /* 0 if it has none */
    size_t group;
    struct node_set found;
    struct node_set credited;
};

static void step_back(struct graph_search *search, uint32_t node, bool over_branches)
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
static void credit(struct graph_search *search, uint32_t block, uint8_t nearness)
{
    struct aims *aims = search->aims;
    struct node_set *credited = &search->credited;
    size_t next = credited->count;
    for (node_set_add(credited, block); next < credited->count; next++) {
        uint32_t number = credited->members[next];
        const struct node *node = &aims->graph.nodes[number];
        if (search->row_of_node[number])
            cell_at(aims, search->row_of_node[number], search->group)->nearness = nearness;
        FOR_EACH_LINK (link, aims->graph.out, number)
            if (node->kind == NODE_FORK && link->kind == LINK_FLOW)
                node_set_add(credited, link->to);
    }
}

static void start_at_aims(struct graph_search *search)
{
    const struct found_aims *all = &search->aims->found;
    size_t groups = search->aims->group_count;
    struct node_set *found = &search->found;
    node_set_clear(found);
    for (size_t i = all->count * search->group / groups;
         i < all->count * (search->group + 1) / groups; i++)
        for (size_t place = 0; place < all->items[i].place_count; place++)
            node_set_add(found, all->items[i].places[place]);
}

static void measure_group(struct graph_search *search)
{
    struct node_set *found = &search->found;
    start_at_aims(search);
    node_set_clear(&search->credited);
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

static void step_on(struct graph_search *search, uint32_t node)
{
    const struct graph *graph = &search->aims->graph;
    FOR_EACH_LINK (link, graph->out, node)
        if (link->kind == LINK_FLOW ||
            (link->kind == LINK_CALL &&
             graph->in.first[link->to + 1] - graph->in.first[link->to] <= USES_MAX))
            node_set_add(&search->found, link->to);
}

static void mark_followers(struct graph_search *search)
{
    const struct graph *graph = &search->aims->graph;
    struct node_set *found = &search->found;
    start_at_aims(search);
    for (size_t i = 0, places = found->count; i < places; i++)
        step_back(search, found->members[i], false);
    for (size_t next = 0, steps = 0; steps <= STEPS_AFTER; steps++) {
        for (size_t i = next; i < found->count; i++)
            if (!graph->nodes[found->members[i]].is_branch)
                step_on(search, found->members[i]);
        for (size_t end = found->count; next < end; next++) {
            uint32_t row = search->row_of_node[found->members[next]];
            cell_at(search->aims, row, search->group)->follows = row > 0;
            step_on(search, found->members[next]);
        }
    }
}

/* Returns the row of each node, to be freed. */
static uint32_t *make_rows(struct aims *aims)
{
    const struct graph *graph = &aims->graph;
    uint32_t *rows = memory_alloc(graph->node_count, sizeof *rows);
    uint32_t count = MAX(graph->edge_limit, 1);
    for (size_t i = 0; i < graph->node_count; i++)
        rows[i] = graph->nodes[i].edge;
    for (size_t i = 0; i < graph->way_count; i++) {
        const struct way *way = &graph->ways[i];
        if (way->site == NO_SITE)
            continue;
        rows[way->from] = rows[way->from] ? rows[way->from] : count++;
        hash_map_put(&aims->row_of_site, way->site - 1, rows[way->from]);
    }
    aims->cells = memory_alloc(count, aims->group_count * sizeof *aims->cells);
    return rows;
}

static void weigh_edges(struct aims *aims)
{
    for (uint32_t edge = 0; edge < aims->graph.edge_limit; edge++) {
        unsigned best = 0;
        for (size_t group = 0; group < aims->group_count; group++)
            best = MAX(best, cell_at(aims, edge, group)->nearness);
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
    uint32_t *rows = make_rows(aims);
    aims->weights = memory_alloc(graph.edge_limit, sizeof *aims->weights);

    struct graph_search search = { aims, rows, 0, node_set_create(&graph),
                                   node_set_create(&graph) };
    for (; search.group < aims->group_count; search.group++) {
        measure_group(&search);
        mark_followers(&search);
    }
    free(rows);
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
    hash_map_free(&aims->row_of_site);
    free(aims->cells);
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
        const struct aim_cell *row = cell_at(aims, cell_index(edges.cells[i]), 0);
        for (size_t group = 0; group < aims->group_count; group++)
            best.of_group[group] = MAX(best.of_group[group], row[group].nearness);
    }
    return best;
}

static bool is_around(const struct aim_cell *cell, uint8_t nearness)
{
    return (nearness > 0 && cell->nearness > 0 && cell->nearness + STEPS_BEFORE >= nearness) ||
           (nearness == AIM_REACHED && cell->follows);
}

static bool is_in_zone(const struct aims *aims, const struct aim_nearness *zone, uint32_t row)
{
    for (size_t group = 0; row > 0 && group < aims->group_count; group++)
        if (is_around(cell_at(aims, row, group), zone->of_group[group]))
            return true;
    return false;
}

/* 0 for an edge that the graph lacks. */
static uint32_t row_of_edge(const struct aims *aims, uint32_t edge_cell)
{
    return cell_index(edge_cell) < aims->graph.edge_limit ? cell_index(edge_cell) : 0;
}

bool aims_note_news(struct aims *aims, size_t group, uint8_t nearness, struct trace edges)
{
    bool has_news = false;
    for (uint32_t i = 0; i < edges.count; i++) {
        struct aim_cell *cell = cell_at(aims, row_of_edge(aims, edges.cells[i]), group);
        if (!cell->is_noted && is_around(cell, nearness))
            has_news = cell->is_noted = true;
    }
    return has_news;
}

unsigned aims_steps_short_of(const struct aims *aims, const struct aim_nearness *zone,
                             struct trace edges)
{
    struct aim_nearness own = aims_nearness_of(aims, edges);
    unsigned steps = AIM_REACHED;
    for (size_t i = 0; i < aims->group_count; i++) {
        unsigned wanted = zone->of_group[i];
        if (wanted > 0)
            steps = MIN(steps, wanted - MIN(own.of_group[i], wanted));
    }
    return steps;
}

static uint64_t hash_of_pair(const struct operand_pair *pair)
{
    const uint64_t parts[] = { pair->site, hash_bytes(pair->left.bytes, pair->left.size),
                               hash_bytes(pair->right.bytes, pair->right.size) };
    return hash_bytes(parts, sizeof parts);
}

struct hash_set aims_list_facts(struct aims *aims, const struct aim_nearness *zone,
                                const struct run_result *run)
{
    struct hash_set facts = { 0 };
    for (uint32_t i = 0; i < run->edges.count; i++) {
        uint32_t fact[] = { row_of_edge(aims, run->edges.cells[i]),
                            cell_value(run->edges.cells[i]) };
        for (; fact[1] > 0 && is_in_zone(aims, zone, fact[0]); fact[1] /= 2)
            hash_set_add(&facts, hash_bytes(fact, sizeof fact));
    }
    for (uint32_t i = 0; i < run->comparisons.count; i++) {
        const struct operand_pair *pair = &run->comparisons.items[i];
        if (is_in_zone(aims, zone, hash_map_put(&aims->row_of_site, pair->site, 0)))
            hash_set_add(&facts, hash_of_pair(pair));
    }
    return facts;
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
