#include "stages/aim/probe.h"

#include <string.h>

#include "stages/input_to_state/colorize.h"

/* Each result decides what is halved next, so batches are small. */
#define BATCH_PROBES 4u

#define FEWER_FACTS_WEIGHT 0.5
#define TURNED_AWAY_WEIGHT 0.125 /* at the last branch */

#define TEXT_BYTES_PER_CONTROL 64u

struct probing {
    struct runner *runner;
    const struct aim_nearness *zone;
    struct hash_set facts; /* of the entry's own run */
    struct origin origin;
    bool is_text;
};

static double weigh(const struct probing *probing, const struct run_result *result)
{
    struct aims *aims = runner_aims(probing->runner);
    unsigned steps = aims_steps_short_of(aims, probing->zone, result->edges);
    if (steps > 0)
        return TURNED_AWAY_WEIGHT / steps;
    struct hash_set facts = aims_list_facts(aims, probing->zone, result);
    double weight = !hash_set_has_all(&probing->facts, &facts) ? 1
                    : facts.count < probing->facts.count       ? FEWER_FACTS_WEIGHT
                                                               : 0;
    hash_set_free(&facts);
    return weight;
}

/* Text stays text of the same shape, or hardly a probe would get past the parser. */
static void add_probe(const struct probing *probing, struct weighed_stretch stretch)
{
    struct rng *rng = runner_search(probing->runner)->rng;
    const struct input *original = &runner_mutators(probing->runner)->original;
    uint8_t *bytes = runner_mutators(probing->runner)->mutant.bytes;
    memcpy(bytes, original->bytes, original->size);
    if (probing->is_text)
        colorize_bytes(bytes + stretch.at, stretch.size, rng_next(rng));
    else
        for (size_t i = stretch.at; i < stretch.at + stretch.size; i++)
            bytes[i] ^= (uint8_t)(1 + rng_below(rng, UINT8_MAX));
    runner_add_mutant(probing->runner, bytes, original->size, &probing->origin, RUN_WANT_OPERANDS);
}

/* Returns the runs that it took, or 0 if nothing is left to halve. */
static size_t probe_some(const struct probing *probing, struct byte_map *map)
{
    struct runner *runner = probing->runner;
    struct weighed_stretch halves[BATCH_PROBES];
    size_t count = 0;
    while (count < BATCH_PROBES && byte_map_halve(map, &halves[count]))
        count += 2;
    runner_begin_batch(runner);
    for (size_t i = 0; i < count; i++)
        add_probe(probing, halves[i]);
    /* A user's library may have dropped some. */
    bool has_results = count > 0 && runner_run_all(runner) == count;
    for (size_t i = 0; i < count; i++) {
        if (has_results)
            halves[i].weight = weigh(probing, &runner_trial(runner, i).run->result);
        byte_map_add(map, halves[i]);
    }
    return count;
}

static bool is_mostly_text(const struct input *input)
{
    size_t controls = 0;
    for (size_t i = 0; i < input->size; i++)
        controls += input->bytes[i] < '\t';
    return controls * TEXT_BYTES_PER_CONTROL <= input->size;
}

void probe_bytes(struct runner *runner, const struct aim_nearness *zone, struct byte_map *map,
                 size_t runs)
{
    const struct input *original = &runner_mutators(runner)->original;
    struct probing probing = {
        .runner = runner,
        .zone = zone,
        .origin = { .op = "probe", .source = runner_progress(runner).entry->id },
        .is_text = is_mostly_text(original),
    };
    runner_begin_batch(runner);
    runner_add(runner, original->bytes, original->size, &probing.origin, RUN_WANT_OPERANDS);
    if (runner_run_all(runner) == 0)
        return;
    probing.facts =
        aims_list_facts(runner_aims(runner), zone, &runner_trial(runner, 0).run->result);
    for (size_t done = 0, more = 1; more > 0 && done < runs && runner_has_time(runner);
         done += more)
        more = probe_some(&probing, map);
    hash_set_free(&probing.facts);
}
