#include "llvm_mode/runtime/layout.h"

#include <stddef.h>

#include "llvm_mode/runtime/loaded_files.h"

/* Returns the slot that has this id, or a free one now given it. NULL if the table is full. */
static struct chunk_place *find_place(struct chunk_table *table, uint64_t id, bool *is_new)
{
    for (uint32_t step = 0; step < CHUNK_TABLE_SLOTS; step++) {
        struct chunk_place *place = &table->places[(id + step) % CHUNK_TABLE_SLOTS];
        uint64_t holder = 0;
        *is_new = atomic_compare_exchange_strong(&place->id, &holder, id);
        if (*is_new || holder == id)
            return place;
    }
    return NULL;
}

static uint32_t fold(uint32_t base, uint32_t count, uint32_t room)
{
    return base % (room - count + 1);
}

void layout_place(const struct layout *layout, struct chunk *chunk)
{
    bool is_new = false;
    struct chunk_place *place = find_place(layout->table, chunk->id ? chunk->id : 1, &is_new);
    if (is_new) {
        /* Edge 0 stays unused, as AFL's tools take it for a sign of life. */
        uint32_t unused = 0;
        atomic_compare_exchange_strong(&layout->table->edges_used, &unused, 1);
        place->edge_base = atomic_fetch_add(&layout->table->edges_used, chunk->edge_count);
        place->site_base = atomic_fetch_add(&layout->table->sites_used, chunk->site_count);
        place->headroom_base =
            atomic_fetch_add(&layout->table->headroom_used, chunk->headroom_count);
    }
    if (is_new && layout->files)
        loaded_files_add(layout->files, chunk);

    uint32_t edge_base = place ? place->edge_base : 1;
    uint32_t site_base = place ? place->site_base : 0;
    uint32_t headroom_base = place ? place->headroom_base : 0;
    chunk->edges = layout->edges + fold(edge_base, chunk->edge_count, layout->edge_room);
    if (layout->sites) {
        chunk->sites = layout->sites + fold(site_base, chunk->site_count, MAP_MAX_SITES);
        chunk->headroom =
            layout->headroom + fold(headroom_base, chunk->headroom_count, MAP_MAX_SITES);
        chunk->gauges = layout->gauges;
    }
}
