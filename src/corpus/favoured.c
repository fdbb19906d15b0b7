#include "corpus/favoured.h"

#include <stdlib.h>

#include "base/memory.h"

/* A packed list holds the distance from each edge to the next, seven bits to a byte with the top
 * bit set if more follow, and ends in 0. Most edges take one byte. */
enum { PACKED_BITS = 7, PACKED_MORE = 1 << PACKED_BITS, PACKED_MAX_BYTES_PER_EDGE = 4 };
#define BEFORE_FIRST_EDGE UINT32_MAX

static uint8_t *pack_edges(struct trace edges)
{
    uint8_t *scratch = memory_alloc(edges.count + 1, PACKED_MAX_BYTES_PER_EDGE);
    size_t size = 0;
    uint32_t previous = BEFORE_FIRST_EDGE;
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t distance = cell_index(edges.cells[i]) - previous;
        for (; distance >= PACKED_MORE; distance >>= PACKED_BITS)
            scratch[size++] = (uint8_t)(distance | PACKED_MORE);
        scratch[size++] = (uint8_t)distance;
        previous = cell_index(edges.cells[i]);
    }
    uint8_t *packed = memory_copy(scratch, size + 1);
    free(scratch);
    return packed;
}

struct edge_reader {
    const uint8_t *next;
    uint32_t edge;
};

static struct edge_reader read_edges(const struct entry *top)
{
    return (struct edge_reader){ .next = top->packed_edges, .edge = BEFORE_FIRST_EDGE };
}

static bool next_edge(struct edge_reader *reader)
{
    uint32_t distance = 0;
    uint8_t byte = PACKED_MORE;
    for (unsigned shift = 0; byte & PACKED_MORE; shift += PACKED_BITS) {
        byte = *reader->next++;
        distance |= (uint32_t)(byte % PACKED_MORE) << shift;
    }
    reader->edge += distance;
    return distance != 0;
}

combination favoured_records_of(const struct favoured *set, const struct entry *entry)
{
    combination records = 0;
    for (unsigned i = 0; i < OBJECTIVE_MAX; i++) {
        if (set->best[i] == entry)
            records |= combination_of(i);
    }
    return records;
}

/* Brings the entry's flag, and the counts, into line with its reasons for favour. Takes NULL. */
static void reconsider(struct favoured *set, struct entry *entry)
{
    if (!entry)
        return;
    bool favoured = entry->in_cover || (favoured_records_of(set, entry) & set->chosen);
    if (favoured && !entry->favoured) {
        set->count++;
        set->pending += !entry->fuzzed;
    } else if (!favoured && entry->favoured) {
        set->count--;
        set->pending -= !entry->fuzzed;
    }
    entry->favoured = favoured;
}

static void join_cover(struct favoured *set, struct entry *entry)
{
    if (entry->in_cover)
        return;
    set->cover =
        memory_grow(set->cover, &set->cover_capacity, set->cover_count + 1, sizeof(struct entry *));
    set->cover[set->cover_count++] = entry;
    entry->in_cover = true;
    reconsider(set, entry);
}

static void leave_cover(struct favoured *set, struct entry *entry)
{
    entry->in_cover = false;
    reconsider(set, entry);
}

static void drop_edge_list(struct entry *entry)
{
    free(entry->packed_edges);
    entry->packed_edges = NULL;
}

static uint64_t price(const struct entry *entry)
{
    return entry->cost * entry->size;
}

void favoured_offer(struct favoured *set, struct entry *entry, struct trace edges)
{
    if (edges.count == 0)
        return;
    set->top_rated =
        memory_grow(set->top_rated, &set->edge_capacity,
                    cell_index(edges.cells[edges.count - 1]) + 1, sizeof(struct entry *));

    for (uint32_t i = 0; i < edges.count; i++) {
        struct entry **top = &set->top_rated[cell_index(edges.cells[i])];
        if (!*top)
            join_cover(set, entry);
        else if (*top == entry || price(*top) < price(entry))
            continue;
        else if (--(*top)->edges_won == 0)
            drop_edge_list(*top);
        *top = entry;
        entry->edges_won++;
        set->stale = true;
    }
    if (entry->edges_won > 0 && !entry->packed_edges)
        entry->packed_edges = pack_edges(edges);
}

void favoured_withdraw(struct favoured *set, struct entry *entry)
{
    if (entry->edges_won > 0) {
        for (struct edge_reader reader = read_edges(entry); next_edge(&reader);) {
            if (set->top_rated[reader.edge] == entry)
                set->top_rated[reader.edge] = NULL;
        }
        entry->edges_won = 0;
        drop_edge_list(entry);
        set->stale = true;
    }
    leave_cover(set, entry);
}

void favoured_cull(struct favoured *set)
{
    while (set->cover_count > 0)
        leave_cover(set, set->cover[--set->cover_count]);

    bool *covered = memory_alloc(set->edge_capacity, sizeof *covered);
    set->cull_steps = set->edge_capacity;
    for (size_t edge = 0; edge < set->edge_capacity; edge++) {
        struct entry *top = set->top_rated[edge];
        if (!top || covered[edge])
            continue;
        for (struct edge_reader reader = read_edges(top); next_edge(&reader);)
            covered[reader.edge] = true;
        join_cover(set, top);
        set->cull_steps += top->edge_count;
    }
    free(covered);
    set->stale = false;
}

void favoured_set_best(struct favoured *set, unsigned objective, struct entry *entry)
{
    struct entry *former = set->best[objective];
    set->best[objective] = entry;
    reconsider(set, former);
    reconsider(set, entry);
}

void favoured_choose(struct favoured *set, combination chosen)
{
    set->chosen = chosen;
    for (unsigned i = 0; i < OBJECTIVE_MAX; i++)
        reconsider(set, set->best[i]);
}

void favoured_free(struct favoured *set)
{
    free(set->top_rated);
    free(set->cover);
    *set = (struct favoured){ 0 };
}

void favoured_set_nearness(struct favoured *set, struct entry *entry, struct aim_nearness nearness)
{
    entry->nearness = nearness;
    for (unsigned i = 0; i < AIM_GROUPS; i++) {
        if (nearness.of_group[i] > 0 && nearness.of_group[i] >= set->nearest.of_group[i]) {
            set->arrivals +=
                nearness.of_group[i] == AIM_REACHED && set->nearest.of_group[i] < AIM_REACHED;
            set->nearest.of_group[i] = nearness.of_group[i];
            entry->nearest_to_aims |= 1u << i;
        }
    }
}
