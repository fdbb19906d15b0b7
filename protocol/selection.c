#include "protocol/selection.h"

#include <string.h>
#include <sys/param.h>

/* A program that is not skipped shows edge 0, which is AFL's sign of life. */
static void hold_nothing(struct selection *held)
{
    held->edges[0] = 1;
    held->edge_count = 1;
    held->site_count = held->headroom_count = 0;
}

static uint32_t hold(uint8_t *held, const uint8_t *map, uint32_t count)
{
    if (count > 0)
        memcpy(held, map, count);
    return count;
}

static void put_back(uint8_t *map, uint32_t count, const uint8_t *held, uint32_t held_count)
{
    if (count == 0)
        return;
    held_count = MIN(held_count, count);
    memcpy(map, held, held_count);
    memset(map + held_count, 0, count - held_count);
}

static uint32_t headroom_in_use(const struct maps *maps)
{
    return maps->gauges && maps->gauges->has_headroom ? maps->headroom_count : 0;
}

static void hold_maps(struct selection *held, const struct maps *maps)
{
    held->edge_count = hold(held->edges, maps->edges, maps->edge_count);
    held->site_count = hold(held->sites, maps->sites, maps->site_count);
    held->headroom_count = hold(held->headroom, maps->headroom, headroom_in_use(maps));
}

static void put_maps_back(const struct maps *maps, const struct selection *held)
{
    put_back(maps->edges, maps->edge_count, held->edges, held->edge_count);
    put_back(maps->sites, maps->site_count, held->sites, held->site_count);
    put_back(maps->headroom, headroom_in_use(maps), held->headroom, held->headroom_count);
}

void selection_change(const struct maps *maps, enum selection_change change)
{
    struct selection *held = maps->selection;
    if (!held)
        return;
    switch (change) {
    case SELECT_ON:
        if (held->is_off)
            put_maps_back(maps, held);
        held->is_off = false;
        break;
    case SELECT_OFF:
        if (!held->is_off)
            hold_maps(held, maps);
        held->is_off = true;
        break;
    case SELECT_DISCARD:
        hold_nothing(held);
        put_maps_back(maps, held);
        break;
    case SELECT_SKIP:
        held->is_skipped = true;
        break;
    case SELECT_START_OFF:
        held->starts_off = true;
        selection_begin_run(maps);
        break;
    }
}

void selection_begin_run(const struct maps *maps)
{
    struct selection *held = maps->selection;
    if (!held)
        return;
    held->is_skipped = false;
    held->is_off = held->starts_off;
    if (held->is_off)
        hold_nothing(held);
}

void selection_end_run(const struct maps *maps, bool has_died)
{
    if (maps->selection && !has_died) {
        if (maps->selection->is_skipped)
            maps_clear(maps);
        else
            selection_change(maps, SELECT_ON);
    }
    selection_begin_run(maps);
}
