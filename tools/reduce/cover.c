#include "tools/reduce/cover.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

#define BUCKET_COUNT 8u

struct cover_tuple {
    uint32_t inputs;          /* that reached it */
    uint32_t first_candidate; /* if any did */
    uint32_t chosen_inputs;
};

struct cover_candidate {
    size_t input;
    uint32_t *cells;
    uint32_t cell_count;
    bool is_chosen;
};

static size_t tuple_of(uint32_t cell)
{
    return (size_t)cell_index(cell) * BUCKET_COUNT + (size_t)__builtin_ctz(cell_value(cell));
}

void cover_offer(struct cover *cover, size_t input, struct trace edges)
{
    if (edges.count == 0)
        return;
    size_t needed = tuple_of(edges.cells[edges.count - 1]) + 1;
    cover->tuples =
        memory_grow(cover->tuples, &cover->tuple_capacity, needed, sizeof *cover->tuples);

    size_t known_tuples = cover->tuple_count;
    for (uint32_t i = 0; i < edges.count; i++) {
        struct cover_tuple *tuple = &cover->tuples[tuple_of(edges.cells[i])];
        if (tuple->inputs++ == 0) {
            tuple->first_candidate = (uint32_t)cover->candidate_count;
            cover->tuple_count++;
        }
    }
    if (cover->tuple_count == known_tuples)
        return;

    cover->candidates = memory_grow(cover->candidates, &cover->candidate_capacity,
                                    cover->candidate_count + 1, sizeof *cover->candidates);
    cover->candidates[cover->candidate_count++] = (struct cover_candidate){
        .input = input,
        .cells = memory_copy(edges.cells, edges.count * sizeof *edges.cells),
        .cell_count = edges.count,
    };
}

static void set_chosen(struct cover *cover, struct cover_candidate *candidate, bool is_chosen)
{
    candidate->is_chosen = is_chosen;
    for (uint32_t i = 0; i < candidate->cell_count; i++) {
        struct cover_tuple *tuple = &cover->tuples[tuple_of(candidate->cells[i])];
        tuple->chosen_inputs = is_chosen ? tuple->chosen_inputs + 1 : tuple->chosen_inputs - 1;
    }
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void choose_rarest_first(struct cover *cover)
{
    /* A key is a tuple's count of inputs above the tuple's number. */
    uint64_t *keys = memory_alloc(cover->tuple_count, sizeof *keys);
    size_t count = 0;
    for (size_t i = 0; i < cover->tuple_capacity; i++)
        if (cover->tuples[i].inputs > 0)
            keys[count++] = (uint64_t)cover->tuples[i].inputs << 32 | i;
    qsort(keys, count, sizeof *keys, compare_keys);

    for (size_t i = 0; i < count; i++) {
        const struct cover_tuple *tuple = &cover->tuples[(uint32_t)keys[i]];
        if (tuple->chosen_inputs == 0)
            set_chosen(cover, &cover->candidates[tuple->first_candidate], true);
    }
    free(keys);
}

static bool has_a_tuple_alone(const struct cover *cover, const struct cover_candidate *candidate)
{
    for (uint32_t i = 0; i < candidate->cell_count; i++)
        if (cover->tuples[tuple_of(candidate->cells[i])].chosen_inputs == 1)
            return true;
    return false;
}

void cover_choose(struct cover *cover, bool *keep)
{
    choose_rarest_first(cover);

    /* Backwards, so that the least wanted inputs are the first to go. */
    for (size_t i = cover->candidate_count; i-- > 0;) {
        struct cover_candidate *candidate = &cover->candidates[i];
        if (!candidate->is_chosen)
            continue;
        if (has_a_tuple_alone(cover, candidate))
            keep[candidate->input] = true;
        else
            set_chosen(cover, candidate, false);
    }
}

void cover_free(struct cover *cover)
{
    for (size_t i = 0; i < cover->candidate_count; i++)
        free(cover->candidates[i].cells);
    free(cover->candidates);
    free(cover->tuples);
    *cover = (struct cover){ 0 };
}
