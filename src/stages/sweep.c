#include "stages/sweep.h"

#include <string.h>

#include "base/numbers.h"
#include "config.h"

void sweep_next_byte(struct runner *runner)
{
    const struct entry *entry = runner->stage.entry;
    const struct input *original = &runner->mutators->original;
    struct focus focus = entry->focus;
    /* A record is no sign of another change: the further matched byte may have set it. */
    if ((entry->verdict.reasons & ~(unsigned)KEEP_RECORD) != KEEP_SITE || !focus.is_known ||
        focus.end - focus.start > SWEEP_MAX_CHANGE_BYTES)
        return;

    /* Trimming may have cut away the byte, since nothing depended on it yet. */
    size_t size = MAX(original->size, focus.end + 1);
    if (focus.end > original->size || size > runner->settings->mutation.max_bytes)
        return;

    const struct origin origin = {
        .op = "sweep", .source = entry->id, .has_position = true, .position = focus.end
    };
    uint8_t *mutant = memcpy(runner->mutators->mutant.bytes, original->bytes, original->size);
    for (unsigned value = 0; value <= UINT8_MAX && runner_has_time(runner);) {
        runner_begin_batch(runner);
        for (; value <= UINT8_MAX && !runner_batch_is_full(runner); value++) {
            mutant[focus.end] = (uint8_t)value;
            runner_add_mutant(runner, mutant, size, &origin, 0);
        }
        runner_run(runner);
    }
}
