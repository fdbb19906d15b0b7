/* Tells an endless run from a slow one, by waiting. A first look finds the place, so that the whole
 * wait is spent on only a few of the files that hang at each. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_HANGS_H
#define MOBFUZZ_TOOLS_TRIAGE_HANGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tools/triage/lab.h"

/* All zero to begin with. The owner frees the places. */
struct hang_places {
    struct hang_place {
        uint64_t signature;
        unsigned waits_left;
    } * items;
    size_t count;
    size_t capacity;
};

/* A run that ends sooner is not even slow. */
uint32_t hangs_first_look_ms(const struct setup *setup);

/* As bench_run. *is_cut_short tells that the run hangs and was not waited for. */
bool hangs_run(struct hang_places *places, struct bench *bench, const uint8_t *input, size_t size,
               struct crashes *crashes, bool *is_cut_short, struct error *err);

#endif
