#include "stages/input_to_state/sweep.h"

#include <string.h>

#include "base/numbers.h"
#include "feedback/objectives.h"

/* After a wider change than this, there is no telling which byte a comparison wants next. */
#define SWEEP_MAX_CHANGE_BYTES 4u

void sweep_next_byte(struct runner *runner)
{
    const struct entry *entry = runner_progress(runner).entry;
    const struct input *original = &runner_mutators(runner)->original;
    struct diff_range diff = entry->diff;
    /* A record is no sign of another change: the further matched byte may have set it. */
    if ((entry->novelty.reasons & ~(unsigned)KEEP_RECORD) != KEEP_SITE ||
        entry->novelty.sites != combination_of(objective_named("cmp")) || !diff.is_known ||
        diff.end - diff.start > SWEEP_MAX_CHANGE_BYTES)
        return;

    /* Trimming may have cut away the byte, since nothing depended on it yet. */
    size_t size = MAX(original->size, diff.end + 1);
    if (diff.end > original->size || size > runner_settings(runner)->mutation.max_bytes)
        return;

    const struct origin origin = {
        .op = "sweep", .source = entry->id, .has_position = true, .position = diff.end
    };
    uint8_t *mutant =
        memcpy(runner_mutators(runner)->mutant.bytes, original->bytes, original->size);
    for (unsigned value = 0; value <= UINT8_MAX && runner_has_time(runner);) {
        runner_begin_batch(runner);
        for (; value <= UINT8_MAX && !runner_batch_is_full(runner); value++) {
            mutant[diff.end] = (uint8_t)value;
            runner_add_mutant(runner, mutant, size, &origin, 0);
        }
        runner_run(runner);
    }
}
