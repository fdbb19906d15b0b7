/* Decides, from what both cost, whether reset is worth more than fork. Time is passed in.
 *
 * Reset keeps an account. Each run earns what it saves over a fork, and the upkeep of workers is
 * paid from that. When the account is overdrawn, or most runs need a fork anyway, reset rests. Then
 * it is tried again, since the corpus may have changed. */
#ifndef MOBFUZZ_EXECUTOR_PACE_H
#define MOBFUZZ_EXECUTOR_PACE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/run.h"

#define PACE_SAMPLES 15

enum pace_verdict { PACE_FINE, PACE_MOSTLY_FORKS, PACE_SLOWER };

/* All zero to begin with. */
struct pace {
    uint64_t runs;
    uint64_t forked_runs;
    int64_t balance_ns;

    int64_t savings_ns[PACE_SAMPLES]; /* the latest */
    uint64_t sample_count;
    int64_t saving_ns; /* their median */

    uint64_t rest_end_ns;
};

/* One input has been run both ways. */
void pace_note_pair(struct pace *pace, uint64_t reset_ns, uint64_t fork_ns);

/* A run that was requested under reset. */
void pace_note_run(struct pace *pace, const struct run_result *result);

/* After a request. Any verdict but PACE_FINE starts a rest. */
enum pace_verdict pace_judge(struct pace *pace, uint64_t upkeep_ns, uint64_t now_ns);

bool pace_is_resting(const struct pace *pace, uint64_t now_ns);

/* Whether reset has lasted long enough since its rest to count as the executor again. */
bool pace_has_recovered(const struct pace *pace, uint64_t now_ns);

#endif
