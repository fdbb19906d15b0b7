#include "search/yield.h"

#include <math.h>

#include "base/numbers.h"
#include "config.h"

/* The runs after which an entry's yield has halved. */
#define FIRST_RUNS 256.0

/* Evidence fades to 1/e over this much exposure, which is about a thousand visits. */
#define MEMORY_EXPOSURE 300.0

/* The rewards that it takes to outweigh the prior of a kind, and that of an entry. */
#define KIND_PRIOR  1.0
#define ENTRY_PRIOR 1.0

/* How many times likelier to pay an entry is at first, if it has doubled an objective's record. */
#define MOMENTUM 100.0

/* A find's cost is one measurement, which the machine may have spoilt. */
#define MAX_SLOWNESS 32.0

double yield_exposure(double runs)
{
    return log1p(runs / FIRST_RUNS);
}

void yield_fade(struct yield *yield, double new_exposure)
{
    double kept = MAX(1 - new_exposure / MEMORY_EXPOSURE, 0);
    yield->reward *= kept;
    yield->exposure *= kept;
}

double yield_mean(struct yield all)
{
    return (all.reward + 1) / (all.exposure + 1);
}

/* Wilson and Hilferty's approximation: a gamma variate is nearly the cube of a normal one. */
static double draw_gamma(double shape, struct rng *rng)
{
    double radius = sqrt(-2 * log(1 - rng_unit(rng)));
    double normal = radius * cos(2 * M_PI * rng_unit(rng));
    double root = 1 - 1 / (9 * shape) + normal / (3 * sqrt(shape));
    return shape * pow(MAX(root, 0.01), 3);
}

double yield_draw(struct yield kind, struct yield all, struct rng *rng)
{
    return draw_gamma(KIND_PRIOR + kind.reward, rng) /
           (KIND_PRIOR / yield_mean(all) + kind.exposure);
}

double yield_next(const struct entry *entry, double rate, double slowness)
{
    double luck = (ENTRY_PRIOR + entry->reward) / (ENTRY_PRIOR + entry->expected_reward);
    return rate * luck / (FIRST_RUNS * slowness + entry->fuzz_runs);
}

/* An entry's mutants are about as like a typical run as they are like itself. New code is often
 * slow just because it does the real work, so an entry that brought some is not judged by that. */
double yield_slowness(const struct entry *entry, double typical_run_ns)
{
    if (entry->novelty.reasons & KEEP_EDGE)
        return 1;
    return MIN((1 + (double)entry->cost / (typical_run_ns + 1)) / 2, MAX_SLOWNESS);
}

bool yield_has_had_first_runs(const struct entry *entry, double slowness)
{
    return entry->fuzz_runs >= FIRST_VISIT_RUNS * slowness;
}

double yield_momentum(const struct entry *entry)
{
    return 1 + MOMENTUM * MIN(entry->novelty.doublings, 1) / (1 + yield_exposure(entry->fuzz_runs));
}

double yield_energy(const struct entry *entry)
{
    return MIN(FIRST_VISIT_RUNS * (1 + entry->fuzz_runs / FIRST_RUNS), VISIT_MAX_RUNS);
}
