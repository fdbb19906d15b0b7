#include "feedback/feedback.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "feedback/objectives.h"

enum { ALL_BUCKETS = 0xff };

void feedback_init(struct feedback *feedback, struct seen *seen, combination objectives)
{
    *feedback = (struct feedback){ .objectives = objectives,
                                   .seen = seen,
                                   .unstable = memory_alloc(MAP_MAX_EDGES, 1) };
    for (unsigned i = 0; i < objective_count(); i++) {
        const struct objective *row = objective_at(i);
        if (combination_has(objectives, i) && row->sites)
            feedback->site_scores[i] = row->sites->watch(seen);
        else if (combination_has(objectives, i) && row->record_step)
            seen->thresholds[row->counter] = 1;
    }
}

void feedback_watch_sums(struct feedback *feedback)
{
    for (unsigned i = 0; i < objective_count(); i++)
        if (feedback->site_scores[i] && objective_at(i)->record_step)
            feedback->seen->thresholds[objective_at(i)->counter] = 1;
}

void feedback_free(struct feedback *feedback)
{
    free(feedback->unstable);
    free(feedback->gains);
    *feedback = (struct feedback){ 0 };
}

static void log_gain(struct feedback *feedback, struct gain gain)
{
    feedback->gains = memory_grow(feedback->gains, &feedback->gain_capacity,
                                  feedback->gain_count + 1, sizeof *feedback->gains);
    feedback->gains[feedback->gain_count++] = gain;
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
        log_gain(feedback, (struct gain){ edges.cells[i], .is_edge = true });
        see_buckets(feedback, edge, bucket);
    }
}

static bool beats_site(const struct feedback *feedback, unsigned objective, uint32_t cell)
{
    const struct site_records *sites = objective_at(objective)->sites;
    return cell_index(cell) < sites->count &&
           sites->score(cell) > feedback->site_scores[objective][cell_index(cell)];
}

static void evaluate_sites(struct feedback *feedback, unsigned objective,
                           const struct run_result *run, struct novelty *novelty)
{
    const struct objective *row = objective_at(objective);
    uint32_t room;
    struct trace sites = row->sites->of_run(run, &room);
    for (const uint32_t *cell = sites.cells; sites.count-- > 0; cell++) {
        if (!beats_site(feedback, objective, *cell))
            continue;
        novelty->reasons |= KEEP_SITE;
        novelty->sites |= combination_of(objective);
        if (row->follows_sites)
            novelty->followed_site = 1 + cell_index(*cell) * OBJECTIVE_MAX + objective;
        log_gain(feedback, (struct gain){ *cell, .objective = (uint8_t)objective });
        feedback->site_scores[objective][cell_index(*cell)] = row->sites->score(*cell);
    }
}

static bool beats_record(const struct seen *seen, const struct objective *row,
                         const struct run_result *run)
{
    uint64_t threshold = seen->thresholds[row->counter];
    return row->record_step && threshold && run->counters[row->counter] >= threshold;
}

static void evaluate_record(struct seen *seen, unsigned objective, const struct run_result *run,
                            struct novelty *novelty)
{
    const struct objective *row = objective_at(objective);
    if (!beats_record(seen, row, run))
        return;
    uint64_t value = run->counters[row->counter];
    novelty->reasons |= KEEP_RECORD;
    novelty->records |= combination_of(objective);
    seen->thresholds[row->counter] = value + value / row->record_step + 1;
}

static float raise_records(struct feedback *feedback, const struct run_result *run)
{
    struct objective_values values = objectives_of_run(run);
    float doublings = 0;
    for (unsigned i = 0; i < OBJECTIVE_MAX; i++) {
        double *record = &feedback->records.value[i];
        if (values.value[i] <= *record)
            continue;
        if (*record > 0 && combination_has(feedback->objectives, i) && !objective_at(i)->is_inverse)
            doublings += (float)log2(values.value[i] / *record);
        *record = values.value[i];
    }
    return doublings;
}

struct novelty feedback_evaluate(struct feedback *feedback, const struct run_result *run)
{
    const struct novelty nothing_new = { 0 };
    if (run->outcome == OUTCOME_TIMEOUT)
        return nothing_new;

    float doublings = raise_records(feedback, run);
    if (!run->has_trace)
        return nothing_new;

    struct novelty novelty = { .doublings = doublings,
                               .first_gain = (uint32_t)feedback->gain_count };
    evaluate_edges(feedback, run->edges, &novelty);
    for (unsigned i = 0; i < objective_count(); i++) {
        if (feedback->site_scores[i])
            evaluate_sites(feedback, i, run, &novelty);
        evaluate_record(feedback->seen, i, run, &novelty);
    }
    novelty.gain_count = (uint32_t)feedback->gain_count - novelty.first_gain;
    return novelty.reasons ? novelty : nothing_new;
}

combination feedback_slow_records(const struct feedback *feedback, const struct run_result *run)
{
    combination records = 0;
    for (unsigned i = 0; i < objective_count(); i++) {
        const struct objective *row = objective_at(i);
        bool is_record = row->records_are_slow && beats_record(feedback->seen, row, run);
        if (feedback->site_scores[i] && row->slow_from &&
            run->counters[row->counter] >= row->slow_from) {
            uint32_t room;
            struct trace sites = row->sites->of_run(run, &room);
            for (uint32_t site = 0; site < sites.count; site++)
                is_record |= beats_site(feedback, i, sites.cells[site]);
        }
        records |= is_record ? combination_of(i) : 0;
    }
    return records;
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

static bool has_gain(const struct feedback *feedback, const struct run_result *run,
                     struct gain gain)
{
    if (gain.is_edge)
        return feedback->unstable[cell_index(gain.cell)] ||
               counterpart(run->edges, gain.cell) == gain.cell;
    const struct site_records *sites = objective_at(gain.objective)->sites;
    uint32_t room;
    return sites->score(counterpart(sites->of_run(run, &room), gain.cell)) >=
           sites->score(gain.cell);
}

bool feedback_still_holds(const struct feedback *feedback, const struct novelty *novelty,
                          const struct run_result *run)
{
    for (uint32_t i = 0; i < novelty->gain_count; i++)
        if (!has_gain(feedback, run, feedback->gains[novelty->first_gain + i]))
            return false;
    return true;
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
