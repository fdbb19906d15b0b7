/* A stretch that cannot be colorized whole is halved. The stretches of a batch are tested apart and
 * then all kept, so once in a while the result does take another path. */
#include "stages/input_to_state/colorize.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"

struct stretch {
    size_t at;
    size_t size;
};

/* Longest first. Each that is tested adds two at most. */
struct stretches {
    struct stretch items[1 + 2 * COLORIZE_MAX_RUNS];
    size_t tested;
    size_t count;
};

static const struct byte_class {
    uint8_t first;
    uint8_t last;
} classes[] = { { '1', '9' }, { 'a', 'f' }, { 'g', 'z' }, { 'A', 'F' }, { 'G', 'Z' } };

static bool is_separator(uint8_t byte)
{
    return byte != 0 && strchr(" \t\r\n\"'(),/:;<=>[]{}", byte);
}

static uint8_t other_byte(uint8_t byte, struct rng *rng)
{
    if (byte == '0')
        return (uint8_t)('1' + rng_below(rng, 9));
    for (const struct byte_class *class = classes; class < classes + COUNT_OF(classes); class ++) {
        if (byte < class->first || byte > class->last)
            continue;
        unsigned others = class->last - class->first;
        unsigned step = 1 + (unsigned)rng_below(rng, others);
        return (uint8_t)(class->first + (byte - class->first + step) % (others + 1));
    }
    return (uint8_t)(byte + 1 + rng_below(rng, UINT8_MAX));
}

/* Separators mostly do decide the path, so they change only where there is nothing else. */
void colorize_bytes(uint8_t *bytes, size_t size, uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    bool only_separators = true;
    for (size_t i = 0; i < size && only_separators; i++)
        only_separators = is_separator(bytes[i]);
    for (size_t i = 0; i < size; i++)
        if (only_separators || !is_separator(bytes[i]))
            bytes[i] = other_byte(bytes[i], &rng);
}

static void colorize_stretch(uint8_t *input, struct stretch stretch, uint64_t seed)
{
    colorize_bytes(input + stretch.at, stretch.size, seed + stretch.at);
}

static void halve(struct stretches *stretches, struct stretch whole)
{
    if (whole.size < 2)
        return;
    /* At a power of two, where the fields of a binary format tend to end. */
    size_t first = 1;
    while (2 * first < whole.size)
        first *= 2;
    stretches->items[stretches->count++] = (struct stretch){ whole.at, first };
    stretches->items[stretches->count++] = (struct stretch){ whole.at + first, whole.size - first };
}

static void test_some(struct runner *runner, struct stretches *stretches, struct input *input,
                      uint64_t path)
{
    const struct origin origin = { .op = "colour", .source = runner_progress(runner).entry->id };
    struct input *mutant = &runner_mutators(runner)->mutant;
    struct stretch stretch_of_run[BATCH_RUNS] = { 0 };
    uint64_t seed = rng_next(runner_search(runner)->rng);

    runner_begin_batch(runner);
    while (stretches->tested < MIN(stretches->count, COLORIZE_MAX_RUNS) &&
           !runner_batch_is_full(runner)) {
        struct stretch stretch = stretches->items[stretches->tested++];
        stretch_of_run[runner_batch_count(runner)] = stretch;
        memcpy(mutant->bytes, input->bytes, input->size);
        colorize_stretch(mutant->bytes, stretch, seed);
        runner_add_mutant(runner, mutant->bytes, input->size, &origin, RUN_WANT_TRACE);
    }

    size_t done = runner_run(runner);
    for (size_t i = 0; i < done; i++) {
        struct trial trial = runner_trial(runner, i);
        if (trial.ended_well && trace_hash(trial.run->result.edges) == path)
            colorize_stretch(input->bytes, stretch_of_run[i], seed);
        else
            halve(stretches, stretch_of_run[i]);
    }
}

void colorize(struct runner *runner, struct input *input, uint64_t path)
{
    struct stretches stretches = { .items = { { 0, input->size } }, .count = 1 };
    while (stretches.tested < MIN(stretches.count, COLORIZE_MAX_RUNS) && runner_has_time(runner))
        test_some(runner, &stretches, input, path);
}
