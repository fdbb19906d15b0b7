#include "stages/input_to_state/sweep.h"

#include <string.h>

#include "base/numbers.h"
#include "feedback/objectives.h"

/* Finding the byte that matched takes a run for each one that has changed. */
#define SWEEP_MAX_CHANGE_BYTES 64u

static bool was_kept_for_a_byte(const struct entry *entry)
{
    bool rises_by_bytes = false;
    for (unsigned i = 0; i < objective_count(); i++)
        rises_by_bytes |=
            combination_has(entry->novelty.sites, i) && objective_at(i)->rises_by_bytes;
    return rises_by_bytes && !(entry->novelty.reasons & KEEP_EDGE);
}

static uint8_t *copy_original(struct runner *runner)
{
    struct mutators *mutators = runner_mutators(runner);
    return memcpy(mutators->mutant.bytes, mutators->original.bytes, mutators->original.size);
}

/* The position after the last changed byte that the entry's gains depend on, or 0. */
static uint32_t find_end_of_match(struct runner *runner, const struct entry *entry)
{
    const struct origin origin = { .op = "sweep", .source = entry->id };
    uint8_t *mutant = copy_original(runner);
    uint32_t ends[SWEEP_MAX_CHANGE_BYTES] = { 0 };
    runner_begin_batch(runner);
    for (uint32_t end = entry->diff.end; end > entry->diff.start; end--) {
        ends[runner_batch_count(runner)] = end;
        mutant[end - 1] ^= UINT8_MAX;
        runner_add_mutant(runner, mutant, runner_mutators(runner)->original.size, &origin,
                          RUN_WANT_TRACE);
        mutant[end - 1] ^= UINT8_MAX;
    }
    size_t done = runner_run(runner);
    for (size_t i = 0; i < done; i++) {
        struct trial trial = runner_trial(runner, i);
        if (trial.ended_well &&
            !feedback_still_holds(runner_feedback(runner), &entry->novelty, &trial.run->result))
            return ends[i];
    }
    return 0;
}

void sweep_next_byte(struct runner *runner)
{
    const struct entry *entry = runner_progress(runner).entry;
    size_t size = runner_mutators(runner)->original.size;
    struct diff_range diff = entry->diff;
    if (!was_kept_for_a_byte(entry) || !diff.is_known || diff.end > size ||
        diff.end - diff.start > SWEEP_MAX_CHANGE_BYTES)
        return;

    /* Trimming may have cut away the byte, since nothing depended on it yet. */
    uint32_t position = find_end_of_match(runner, entry);
    size = MAX(size, position + 1);
    if (position == 0 || size > runner_settings(runner)->mutation.max_bytes)
        return;

    const struct origin origin = {
        .op = "sweep", .source = entry->id, .has_position = true, .position = position
    };
    uint8_t *mutant = copy_original(runner);
    for (unsigned value = 0; value <= UINT8_MAX && runner_has_time(runner);) {
        runner_begin_batch(runner);
        for (; value <= UINT8_MAX && !runner_batch_is_full(runner); value++) {
            mutant[position] = (uint8_t)value;
            runner_add_mutant(runner, mutant, size, &origin, 0);
        }
        runner_run(runner);
    }
}
