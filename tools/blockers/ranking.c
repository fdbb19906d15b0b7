#include "tools/blockers/ranking.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"

/* The search for each rank ends after this many steps for each node of the graph. It takes more
 * only if many branches lead to the same large part, which any of them may then stand for. */
#define STEPS_PER_NODE 64u

#define UNCOUNTED SIZE_MAX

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
    if (blockers->visits[blocker->way->from].count > 0 && !is_taken[blocker->way->to])
        node_set_add(behind, blocker->way->to);
    for (const struct visits *block = blocker->held_up; block; block = block->next_held_up)
        node_set_add(behind, (uint32_t)(block - blockers->visits));
    blocker->lines = 0;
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

static int compare_blockers(const void *a, const void *b)
{
    const struct blocker *first = *(struct blocker *const *)a;
    const struct blocker *second = *(struct blocker *const *)b;
    if (first->lines != second->lines)
        return first->lines > second->lines ? -1 : 1;
    return (first > second) - (first < second);
}

/* Takes them sorted. Counts only fall, so the search ends at one whose old count is too low. */
static struct blocker **find_best(struct blockers *blockers, struct blocker **waiting, size_t count,
                                  const bool *is_taken)
{
    size_t steps = 0;
    struct blocker **best = waiting;
    for (struct blocker **next = waiting;
         next < waiting + count && steps < STEPS_PER_NODE * blockers->graph.node_count &&
         (next == best || (*next)->lines > (*best)->lines);
         next++) {
        count_lines(blockers, *next, is_taken);
        steps += blockers->scratch.count;
        best = (*next)->lines > (*best)->lines ? next : best;
    }
    return best;
}

/* One that is counted late may outweigh those before it, so none is left uncounted. */
bool rank_blockers(struct blockers *blockers, size_t wanted, struct error *err)
{
    bool *is_taken = memory_copy(blockers->reached.has, blockers->graph.node_count);
    struct blocker **all = memory_alloc(blockers->count, sizeof(struct blocker *));
    for (size_t i = 0; i < blockers->count; i++)
        (all[i] = &blockers->items[i])->lines = UNCOUNTED;

    size_t ranked = 0;
    while (ranked < blockers->count && !stop_requested()) {
        progress_show(&blockers->replay.progress, "Ranked %zu of %zu branches", ranked, wanted);
        struct blocker **waiting = all + ranked;
        qsort(waiting, blockers->count - ranked, sizeof(struct blocker *), compare_blockers);
        if ((*waiting)->lines == 0 || (ranked >= wanted && (*waiting)->lines != UNCOUNTED))
            break;
        struct blocker **best = find_best(blockers, waiting, blockers->count - ranked, is_taken);
        struct blocker *chosen = *best;
        if (chosen->lines == 0)
            continue;
        take_lines(blockers, chosen, is_taken);
        *best = *waiting;
        all[ranked++] = chosen;
    }
    qsort(all, ranked, sizeof(struct blocker *), compare_blockers);
    blockers->ranked = all;
    blockers->ranked_count = MIN(ranked, wanted);
    free(is_taken);
    return !stop_requested() || error_set(err, "Stopped by a signal", "the work was not finished");
}
