#include "tools/blockers/ranking.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/stop.h"

static void note_function(struct blocker *blocker, const char *name)
{
    size_t i = 0;
    while (i < NAMED_FUNCTIONS && blocker->functions[i] && blocker->functions[i] != name)
        i++;
    if (i < NAMED_FUNCTIONS)
        blocker->functions[i] = name;
}

/* Leaves what is behind it in the scratch set. */
static void count_lines(struct blockers *blockers, struct blocker *blocker, const bool *is_taken)
{
    const struct graph *graph = &blockers->graph;
    struct node_set *behind = &blockers->scratch;
    node_set_clear(behind);
    if (blockers->visits[blocker->way->from].count > 0)
        node_set_add(behind, blocker->way->to);
    blocker->lines = 0;
    blocker->ranked_when_counted = blockers->ranked_count;
    for (size_t next = 0; next < behind->count; next++) {
        blocker->lines += graph->nodes[behind->members[next]].kind == NODE_PLACE;
        FOR_EACH_LINK (link, graph->out, behind->members[next])
            if (link_leads_to_code(link) && !is_taken[link->to])
                node_set_add(behind, link->to);
    }
}

static void take_lines(struct blockers *blockers, struct blocker *blocker, bool *is_taken)
{
    const struct node *nodes = blockers->graph.nodes;
    const struct node *own = &nodes[blocker->way->place];
    count_lines(blockers, blocker, is_taken);
    for (size_t i = 0; i < blockers->scratch.count; i++) {
        const struct node *node = &nodes[blockers->scratch.members[i]];
        is_taken[node - nodes] = true;
        if (node->kind != NODE_PLACE)
            continue;
        if (node->name != own->name)
            note_function(blocker, node->name);
        else if (!blocker->next_place)
            blocker->next_place = node;
    }
}

/* Counts only fall, so one that is fresh and the highest needs no other to be counted again. */
bool rank_blockers(struct blockers *blockers, size_t wanted, struct error *err)
{
    bool *is_taken = memory_copy(blockers->reached.has, blockers->graph.node_count);
    struct blocker **waiting = memory_alloc(blockers->count, sizeof(struct blocker *));
    size_t waiting_count = 0;
    for (size_t i = 0; i < blockers->count && !stop_requested(); i++) {
        progress_show(&blockers->replay.progress, "Weighed %zu of %zu branches", i,
                      blockers->count);
        count_lines(blockers, waiting[waiting_count++] = &blockers->items[i], is_taken);
    }

    blockers->ranked = memory_alloc(wanted, sizeof(struct blocker *));
    while (blockers->ranked_count < wanted && waiting_count > 0 && !stop_requested()) {
        struct blocker **best = waiting;
        for (struct blocker **other = waiting; other < waiting + waiting_count; other++)
            if ((*other)->lines > (*best)->lines)
                best = other;
        if ((*best)->lines == 0)
            break;
        if ((*best)->ranked_when_counted < blockers->ranked_count) {
            count_lines(blockers, *best, is_taken);
            continue;
        }
        take_lines(blockers, *best, is_taken);
        blockers->ranked[blockers->ranked_count++] = *best;
        *best = waiting[--waiting_count];
    }
    free(waiting);
    free(is_taken);
    return !stop_requested() || error_set(err, "Stopped by a signal", "the work was not finished");
}
