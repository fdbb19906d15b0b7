#include "tools/reduce/behaviour.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"

/* Runs of the unchanged input that afl-tmin and afl-analyze use to find edges that vary by
 * themselves. An edge that varies in every second run escapes once in 128 times. */
#define REFERENCE_RUNS 8u

/* What is left of a cell's value; 0 if the cell is to be left out. */
static uint8_t filtered_value(const struct behaviour_filter *filter, uint32_t cell)
{
    uint32_t edge = cell_index(cell);
    uint8_t value = filter->ignore_counts ? 1 : cell_value(cell);
    return edge < filter->ignored_size ? value & ~filter->ignored[edge] : value;
}

uint64_t behaviour_of(const struct behaviour_filter *filter, const struct run_result *result)
{
    /* Where a run was cut off is chance. */
    if (result->outcome == OUTCOME_TIMEOUT)
        return OUTCOME_TIMEOUT;

    uint64_t sum = result->outcome;
    for (uint32_t i = 0; i < result->edges.count; i++) {
        uint32_t cell = result->edges.cells[i];
        uint32_t kept = cell_index(cell) << 8 | filtered_value(filter, cell);
        if (cell_value(kept) != 0)
            sum += hash_bytes(&kept, sizeof kept);
    }
    return sum;
}

/* Ignores each edge that counts in one trace and is missing or different in the other. Returns how
 * many that adds. */
static size_t ignore_changes(struct behaviour_filter *filter, struct trace one, struct trace other)
{
    size_t added = 0;
    for (uint32_t i = 0, j = 0; i < one.count; i++) {
        uint32_t edge = cell_index(one.cells[i]);
        while (j < other.count && cell_index(other.cells[j]) < edge)
            j++;
        bool in_both = j < other.count && cell_index(other.cells[j]) == edge;
        uint8_t value = filtered_value(filter, one.cells[i]);
        if (value == 0 || (in_both && value == filtered_value(filter, other.cells[j])))
            continue;
        filter->ignored = memory_grow(filter->ignored, &filter->ignored_size, edge + 1, 1);
        filter->ignored[edge] = UINT8_MAX;
        added++;
    }
    return added;
}

static void ignore_variable_edges(struct behaviour_filter *filter, const struct batch *batch)
{
    const struct run_result *first = &batch->runs[0].result;
    size_t variable = 0;
    size_t other_outcomes = 0;
    for (size_t i = 1; i < batch->count; i++) {
        const struct run_result *result = &batch->runs[i].result;
        if (result->outcome != first->outcome) {
            other_outcomes++;
            continue;
        }
        variable += ignore_changes(filter, first->edges, result->edges);
        variable += ignore_changes(filter, result->edges, first->edges);
    }
    if (variable > 0)
        log_warning("Ignoring edges that vary between runs of the same input: %zu", variable);
    if (other_outcomes > 0)
        log_warning("%zu of %zu runs of the same input ended unlike the first", other_outcomes,
                    batch->count);
}

static bool run_reference(struct replay *replay, struct batch *batch, const uint8_t *input,
                          size_t size, struct error *err)
{
    /* One run first, so that an input that hangs is waited for only once. */
    batch_add(batch, input, size, 0);
    if (!replay_batch(replay, batch, err))
        return false;
    if (batch->runs[0].result.outcome == OUTCOME_TIMEOUT) {
        error_set(err, "Target binary times out", "the input was still running after %u ms",
                  replay->timeout_ms);
        return error_remedy(err, "raise the limit with -t");
    }
    while (batch->count < REFERENCE_RUNS)
        batch_add(batch, input, size, 0);
    return replay_batch(replay, batch, err);
}

bool behaviour_learn(struct behaviour_filter *filter, struct replay *replay, const uint8_t *input,
                     size_t size, struct reference *reference, struct error *err)
{
    struct batch batch = { 0 };
    bool ok = run_reference(replay, &batch, input, size, err);
    if (ok) {
        ignore_variable_edges(filter, &batch);
        const struct run_result *first = &batch.runs[0].result;
        *reference = (struct reference){
            .outcome = first->outcome,
            .exit_code = first->exit_code,
            .has_edges = first->edges.count > 0,
            .behaviour = behaviour_of(filter, first),
        };
    }
    batch_free(&batch);
    return ok;
}
