#include "tools/triage/hangs.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "tools/triage/signature.h"

uint32_t hangs_first_look_ms(const struct setup *setup)
{
    return MIN(HANG_TIMEOUT_MS, setup_endless_ms(setup));
}

static bool is_hang(const struct crashes *crashes)
{
    return crashes->count > 0 && crash_family(crashes->items) == FAMILY_HANG;
}

static struct hang_place *place_of(struct hang_places *places, const struct crash *hang)
{
    struct signatures own = { 0 };
    signatures_add(&own, &(struct grouping){ .depth = 1 }, hang);
    struct hang_place place = { own.items[0].hash, TRIAGE_WAITS_PER_PLACE };
    free(own.items);
    for (size_t i = 0; i < places->count; i++)
        if (places->items[i].signature == place.signature)
            return &places->items[i];
    places->items = memory_grow(places->items, &places->capacity, places->count + 1, sizeof place);
    places->items[places->count] = place;
    return &places->items[places->count++];
}

static void tell_time(struct crash *hang, const char *what, double ms)
{
    char *message = text_format("%s after %.3g s%s%s", what, ms / 1000, hang->message ? ", " : "",
                                hang->message ? hang->message : "");
    free(hang->message);
    hang->message = message;
}

bool hangs_run(struct hang_places *places, struct bench *bench, const uint8_t *input, size_t size,
               struct crashes *crashes, bool *is_cut_short, struct error *err)
{
    uint32_t first_ms = hangs_first_look_ms(bench->lab->setup);
    uint32_t endless_ms = setup_endless_ms(bench->lab->setup);
    bool ok = bench_run(bench, input, size, first_ms, crashes, err);

    /* On a busy machine a run may get no turn between the signal and the kill. */
    if (ok && is_hang(crashes) && crash_is(crashes->items, KIND_HANG)) {
        crashes_free(crashes);
        ok = bench_run(bench, input, size, first_ms, crashes, err);
    }
    struct hang_place *place = is_hang(crashes) ? place_of(places, crashes->items) : NULL;
    *is_cut_short = place && place->waits_left == 0;
    if (!place || *is_cut_short)
        return ok;

    struct crashes later = { 0 };
    if (endless_ms > first_ms && !bench_run(bench, input, size, endless_ms, &later, err))
        return false;
    if (endless_ms > first_ms && later.count == 0) {
        place->waits_left--;
        crash_set_kind(crashes->items, KIND_SLOW);
        tell_time(crashes->items, "it ends", (double)bench->last_duration_ns / NS_PER_MS);
        return true;
    }

    /* It may have crashed at last, or have been slow only on its way to an endless loop. */
    bool tells_more = later.count > 0 && !crash_is(later.items, KIND_HANG);
    crashes_free(tells_more ? crashes : &later);
    if (tells_more)
        *crashes = later;
    if (is_hang(crashes)) {
        place_of(places, crashes->items)->waits_left = 0;
        tell_time(crashes->items,
                  crash_is(crashes->items, KIND_ENDLESS_WAIT) ? "still waiting" : "still running",
                  endless_ms);
    }
    return true;
}
