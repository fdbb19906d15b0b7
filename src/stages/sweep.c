#include "stages/sweep.h"

#include <string.h>

#include "config.h"

void sweep_next_byte(struct runner *runner)
{
    const struct entry *entry = runner->stage.entry;
    const struct input *original = &runner->mutators->original;
    struct focus focus = entry->focus;
    if (entry->verdict.reasons != KEEP_SITE || !focus.is_known || focus.end >= original->size ||
        focus.end - focus.start > SWEEP_MAX_CHANGE_BYTES)
        return;

    const struct origin origin = {
        .op = "sweep", .source = entry->id, .has_position = true, .position = focus.end
    };
    uint8_t *mutant = memcpy(runner->mutators->mutant.bytes, original->bytes, original->size);
    for (unsigned flips = 1; flips <= UINT8_MAX && runner_has_time(runner);) {
        runner_begin_batch(runner);
        for (; flips <= UINT8_MAX && !runner_batch_is_full(runner); flips++) {
            mutant[focus.end] = (uint8_t)(original->bytes[focus.end] ^ flips);
            runner_add_mutant(runner, mutant, original->size, &origin, 0);
        }
        runner_run(runner);
    }
}
