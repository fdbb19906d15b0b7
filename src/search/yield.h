/* The bandit of visits: what a visit will yield for its time, learned from those before.
 *
 * Each kind of entry is a player with an unknown rate. An entry's first mutants are its likeliest
 * to pay, so one that has had t runs is taken to yield rate / (FIRST_RUNS + t) for the next.
 * Rewards are counted as Poisson events, which makes the belief about a rate a gamma distribution.
 * A choice draws from it (Thompson sampling), so a kind that is little known gets its chance. */
#ifndef MOBFUZZ_SEARCH_YIELD_H
#define MOBFUZZ_SEARCH_YIELD_H

#include "base/rng.h"
#include "corpus/entry.h"

/* Evidence about a rate. Exposure is what a rate of 1 would have earned. All zero is none. */
struct yield {
    double reward;
    double exposure;
};

/* The exposure of an entry's runs so far. */
double yield_exposure(double runs);

static inline void yield_add(struct yield *yield, double reward, double exposure)
{
    yield->reward += reward;
    yield->exposure += exposure;
}

/* New evidence, about this kind or another, makes the old fade. */
void yield_fade(struct yield *yield, double new_exposure);

/* The rate that is expected, and one drawn at random. A kind without evidence is like them all. */
double yield_mean(struct yield all);
double yield_draw(struct yield kind, struct yield all, struct rng *rng);

/* What the entry's next run should yield, where its kind has this rate: more if it has paid of
 * late, less if it has not. */
double yield_next(const struct entry *entry, double rate, double slowness);

/* The time that a mutant of the entry is expected to take, in typical runs. */
double yield_slowness(const struct entry *entry, double typical_run_ns);
bool yield_has_had_first_runs(const struct entry *entry, double slowness);

/* The factor for an entry that holds a record. A value that has just leapt is likely to again. */
double yield_momentum(const struct entry *entry);

/* The runs for a visit. Each adds about the same exposure, so visits grow with the entry's age. */
double yield_energy(const struct entry *entry);

#endif
