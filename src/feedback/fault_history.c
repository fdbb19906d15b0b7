#include "feedback/fault_history.h"

#include <stdlib.h>

#include "base/memory.h"

enum { HIT_BY_NONE, HIT_BY_SOME, HIT_BY_ALL, HIT_BY_ALL_AND_THIS };

bool fault_history_is_new(const struct fault_history *history, struct trace edges)
{
    uint32_t shared_with_all = 0;
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t edge = cell_index(edges.cells[i]);
        if (edge >= history->capacity || history->hit_by[edge] == HIT_BY_NONE)
            return true;
        shared_with_all += history->hit_by[edge] == HIT_BY_ALL;
    }
    return !history->has_any || shared_with_all < history->hit_by_all;
}

void fault_history_add(struct fault_history *history, struct trace edges)
{
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t edge = cell_index(edges.cells[i]);
        history->hit_by = memory_grow(history->hit_by, &history->capacity, edge + 1, 1);
        bool by_all = !history->has_any || history->hit_by[edge] == HIT_BY_ALL;
        history->hit_by[edge] = by_all ? HIT_BY_ALL_AND_THIS : HIT_BY_SOME;
    }

    history->hit_by_all = 0;
    for (size_t edge = 0; edge < history->capacity; edge++) {
        if (history->hit_by[edge] == HIT_BY_ALL) {
            history->hit_by[edge] = HIT_BY_SOME;
        } else if (history->hit_by[edge] == HIT_BY_ALL_AND_THIS) {
            history->hit_by[edge] = HIT_BY_ALL;
            history->hit_by_all++;
        }
    }
    history->has_any = true;
}

void fault_history_free(struct fault_history *history)
{
    free(history->hit_by);
    *history = (struct fault_history){ 0 };
}
