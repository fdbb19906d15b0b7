#include "tools/blockers/held_up.h"

#include <stdlib.h>

#include "base/memory.h"

/* Of helpers that call helpers. */
#define DEPTH_MAX 4u

static bool has_code(const struct graph *graph, uint32_t function)
{
    return graph->out.first[function] < graph->out.first[function + 1];
}

/* The last function that the block was seen to call, before any that was never entered. A block's
 * links are in the order of its code. */
static uint32_t last_callee(const struct blockers *blockers, uint32_t block, bool *has_more)
{
    const struct graph *graph = &blockers->graph;
    uint32_t last = NO_NODE;
    FOR_EACH_LINK (link, graph->out, block) {
        if (link->kind == LINK_FLOW)
            *has_more |= !graph_is_left(graph, &blockers->reached, block);
        if (link->kind != LINK_CALL || !has_code(graph, link->to))
            continue;
        if (!blockers->reached.has[link->to]) {
            *has_more = true;
            break;
        }
        last = link->to;
    }
    return last;
}

/* The blocker that is furthest into the function, or else into the last one that it calls. */
static struct blocker *last_blocker(struct blockers *blockers, uint32_t function, unsigned depth)
{
    struct node_set *blocks = &blockers->scratch;
    struct blocker *last = NULL;
    uint32_t callee = NO_NODE;
    node_set_clear(blocks);
    node_set_add(blocks, function);
    for (size_t next = 0; next < blocks->count; next++) {
        uint32_t own = last_callee(blockers, blocks->members[next], &(bool){ false });
        callee = own != NO_NODE ? own : callee;
        FOR_EACH_LINK (link, blockers->graph.out, blocks->members[next]) {
            if (link->kind == LINK_FLOW && blockers->reached.has[link->to])
                node_set_add(blocks, link->to);
            else if (link->kind == LINK_FLOW && blockers->visits[link->to].blocker)
                last = blockers->visits[link->to].blocker;
        }
    }
    return last || callee == NO_NODE || depth == DEPTH_MAX
               ? last
               : last_blocker(blockers, callee, depth + 1);
}

void find_held_up_blocks(struct blockers *blockers)
{
    size_t node_count = blockers->graph.node_count;
    struct blocker **of_function = memory_alloc(node_count, sizeof(struct blocker *));
    bool *is_searched = memory_alloc(node_count, sizeof(bool));
    for (uint32_t block = 0; block < node_count; block++) {
        struct visits *visits = &blockers->visits[block];
        bool has_more = false;
        uint32_t callee = visits->count > 0 ? last_callee(blockers, block, &has_more) : NO_NODE;
        if (!has_more || callee == NO_NODE)
            continue;
        if (!is_searched[callee])
            of_function[callee] = last_blocker(blockers, callee, 1);
        is_searched[callee] = true;
        if (of_function[callee]) {
            visits->next_held_up = of_function[callee]->held_up;
            of_function[callee]->held_up = visits;
        }
    }
    free(is_searched);
    free(of_function);
}
