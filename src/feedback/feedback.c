#include "feedback/feedback.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "feedback/objectives.h"
#include "protocol/instrumentation.h"

enum { ALL_BUCKETS = 0xff };

void feedback_init(struct feedback *feedback, struct seen *seen, combination objectives)
{
    *feedback = (struct feedback){ .objectives = objectives,
                                   .seen = seen,
                                   .unstable = memory_alloc(MAP_MAX_EDGES, 1) };
    seen->watch_sites = combination_has(objectives, OBJECTIVE_CMP);
    seen->watch_stack = combination_has(objectives, OBJECTIVE_STACK);
    for (unsigned i = USUAL_OBJECTIVE_COUNT; i < OBJECTIVE_COUNT; i++)
        feedback_watch_record(feedback, i);
}

void feedback_watch_record(struct feedback *feedback, unsigned objective)
{
    assert(objective_table[objective].record_step > 0);
    if (combination_has(feedback->objectives, objective))
        feedback->seen->thresholds[objective_table[objective].counter] = 1;
}

void feedback_free(struct feedback *feedback)
{
    free(feedback->unstable);
    free(feedback->gains);
    *feedback = (struct feedback){ 0 };
}

static void log_gain(struct feedback *feedback, uint32_t cell)
{
    feedback->gains = memory_grow(feedback->gains, &feedback->gain_capacity,
                                  feedback->gain_count + 1, sizeof *feedback->gains);
    feedback->gains[feedback->gain_count++] = cell;
}

static void see_buckets(struct feedback *feedback, uint32_t edge, uint8_t buckets)
{
    feedback->edges_found += feedback->seen->edges[edge] == 0;
    feedback->seen->edges[edge] |= buckets;
    feedback->edge_limit = MAX(feedback->edge_limit, edge + 1);
    feedback->edge_changes++;
}

static void evaluate_edges(struct feedback *feedback, struct trace edges, struct novelty *novelty)
{
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t edge = cell_index(edges.cells[i]);
        uint8_t bucket = cell_value(edges.cells[i]);
        if (edge >= MAP_MAX_EDGES || (bucket & ~feedback->seen->edges[edge]) == 0)
            continue;
        novelty->reasons |= feedback->seen->edges[edge] == 0 ? KEEP_EDGE : KEEP_BUCKET;
        novelty->new_edges += feedback->seen->edges[edge] == 0;
        novelty->edge_gains++;
        log_gain(feedback, edges.cells[i]);
        see_buckets(feedback, edge, bucket);
    }
}

/* Once a call such as strcmp has matched, longer equal operands are no better. */
static uint8_t site_score(uint32_t cell)
{
    return cell_value(cell) & SITE_COMPLETE ? UINT8_MAX : cell_value(cell);
}

static void evaluate_sites(struct feedback *feedback, struct trace sites, struct novelty *novelty)
{
    for (uint32_t i = 0; i < sites.count; i++) {
        uint32_t site = cell_index(sites.cells[i]);
        uint8_t score = site_score(sites.cells[i]);
        if (site >= MAP_MAX_SITES || score <= feedback->seen->sites[site])
            continue;
        novelty->reasons |= KEEP_SITE;
        novelty->site_gains++;
        log_gain(feedback, sites.cells[i]);
        feedback->seen->sites[site] = score;
    }
}

static void judge_stack(struct seen *seen, const struct run_result *run, struct novelty *novelty)
{
    uint32_t slot = stack_slot(run->deepest_function);
    uint8_t step = stack_step(run->counters[COUNTER_STACK_BYTES]);
    if (step <= seen->stack_steps[slot])
        return;
    novelty->reasons |= KEEP_STACK;
    novelty->stack_slot = slot;
    novelty->stack_step = step;
    seen->stack_steps[slot] = step;
}

static void judge_records(struct seen *seen, const struct run_result *run, struct novelty *novelty)
{
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++) {
        const struct objective *row = &objective_table[i];
        uint64_t value = run->counters[row->counter];
        uint64_t *bar = &seen->thresholds[row->counter];
        if (!row->record_step || !*bar || value < *bar)
            continue;
        novelty->reasons |= KEEP_RECORD;
        novelty->records |= combination_of(i);
        *bar = value + value / row->record_step + 1;
    }
}

struct novelty feedback_evaluate(struct feedback *feedback, const struct run_result *run)
{
    const struct novelty nothing_new = { 0 };
    if (run->outcome == OUTCOME_TIMEOUT)
        return nothing_new;

    struct objective_values values = objectives_of_run(run);
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++)
        feedback->records.value[i] = MAX(feedback->records.value[i], values.value[i]);
    if (!run->has_trace)
        return nothing_new;

    struct novelty novelty = { .first_gain = (uint32_t)feedback->gain_count };
    evaluate_edges(feedback, run->edges, &novelty);
    if (feedback->seen->watch_sites)
        evaluate_sites(feedback, run->sites, &novelty);
    if (feedback->seen->watch_stack)
        judge_stack(feedback->seen, run, &novelty);
    judge_records(feedback->seen, run, &novelty);
    return novelty.reasons ? novelty : nothing_new;
}

static int compare_cell_indexes(const void *a, const void *b)
{
    return (int)cell_index(*(const uint32_t *)a) - (int)cell_index(*(const uint32_t *)b);
}

/* The trace's cell with the same index as this one, or 0. */
static uint32_t counterpart(struct trace trace, uint32_t cell)
{
    if (trace.count == 0)
        return 0;
    const uint32_t *found =
        bsearch(&cell, trace.cells, trace.count, sizeof cell, compare_cell_indexes);
    return found ? *found : 0;
}

bool feedback_still_holds(const struct feedback *feedback, const struct novelty *novelty,
                          const struct run_result *run)
{
    size_t next = novelty->first_gain;
    for (uint32_t i = 0; i < novelty->edge_gains; i++) {
        uint32_t gain = feedback->gains[next++];
        if (!feedback->unstable[cell_index(gain)] && counterpart(run->edges, gain) != gain)
            return false;
    }
    for (uint32_t i = 0; i < novelty->site_gains; i++) {
        uint32_t gain = feedback->gains[next++];
        if (site_score(counterpart(run->sites, gain)) < site_score(gain))
            return false;
    }
    return !(novelty->reasons & KEEP_STACK) ||
           (stack_slot(run->deepest_function) == novelty->stack_slot &&
            stack_step(run->counters[COUNTER_STACK_BYTES]) >= novelty->stack_step);
}

static void mark_differences(struct feedback *feedback, struct trace trace, struct trace other)
{
    for (uint32_t i = 0; i < trace.count; i++) {
        uint32_t edge = cell_index(trace.cells[i]);
        if (edge >= MAP_MAX_EDGES || feedback->unstable[edge] ||
            counterpart(other, trace.cells[i]) == trace.cells[i])
            continue;
        feedback->unstable[edge] = true;
        feedback->unstable_edges++;
        see_buckets(feedback, edge, ALL_BUCKETS);
    }
}

bool feedback_mark_unstable(struct feedback *feedback, struct trace first, struct trace second)
{
    if (trace_equal(first, second))
        return false;
    mark_differences(feedback, first, second);
    mark_differences(feedback, second, first);
    return true;
}

void feedback_export_bitmap(const struct feedback *feedback, uint8_t bitmap[AFL_MAP_BYTES])
{
    memset(bitmap, ALL_BUCKETS, AFL_MAP_BYTES);
    for (uint32_t edge = 0; edge < feedback->edge_limit; edge++)
        bitmap[edge % AFL_MAP_BYTES] &= (uint8_t)~feedback->seen->edges[edge];
}

void feedback_import_bitmap(struct feedback *feedback, const uint8_t bitmap[AFL_MAP_BYTES],
                            uint32_t map_edges)
{
    /* A small map may yet grow, by dlopen, into the rest of the bitmap. */
    uint32_t edge_count = CLAMP(map_edges, AFL_MAP_BYTES, MAP_MAX_EDGES);
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint8_t buckets = (uint8_t)~bitmap[edge % AFL_MAP_BYTES];
        if (buckets)
            see_buckets(feedback, edge, buckets);
    }
}
