#include "executor/pace.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"

/* Once this many runs are done and most of them needed a fork, reset only adds cost. The counts
 * are halved at the second figure, so that they follow the corpus. */
#define TRIAL_RUNS      100
#define REMEMBERED_RUNS 100000

/* The credit lets a good spell pay for a few greedy runs. A failed trial loses the overdraft, which
 * is 2% of a rest. */
#define MAX_CREDIT_NS    ((int64_t)NS_PER_SECOND)
#define MAX_OVERDRAFT_NS ((int64_t)(200 * NS_PER_MS))
#define REST_NS          (10 * NS_PER_SECOND)
#define RECOVERY_NS      (3 * NS_PER_SECOND)

/* Each run also earns this share of its time, which covers the noise in a slow program's samples.
 */
#define TOLERANCE_PERCENT 3

static int compare_savings(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* The target can write any time, so none counts for more than this. */
static int64_t bounded(uint64_t ns)
{
    return (int64_t)MIN(ns, 60 * NS_PER_SECOND);
}

void pace_note_pair(struct pace *pace, uint64_t reset_ns, uint64_t fork_ns)
{
    pace->savings_ns[pace->sample_count++ % PACE_SAMPLES] = bounded(fork_ns) - bounded(reset_ns);
    size_t count = MIN(pace->sample_count, PACE_SAMPLES);
    int64_t sorted[PACE_SAMPLES];
    memcpy(sorted, pace->savings_ns, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, compare_savings);
    pace->saving_ns = sorted[count / 2];
}

void pace_note_run(struct pace *pace, const struct run_result *result)
{
    pace->balance_ns += bounded(result->duration_ns) * TOLERANCE_PERCENT / 100;
    if (result->outcome != OUTCOME_OK)
        return;
    pace->runs++;
    pace->forked_runs += result->fresh;
    pace->balance_ns += result->fresh ? 0 : pace->saving_ns;
    if (pace->runs == REMEMBERED_RUNS) {
        pace->runs /= 2;
        pace->forked_runs /= 2;
    }
}

enum pace_verdict pace_judge(struct pace *pace, uint64_t upkeep_ns, uint64_t now_ns)
{
    /* One request may have been held up by the machine, so it cannot overdraw by itself. */
    int64_t paid_ns = MIN(bounded(upkeep_ns), MAX_OVERDRAFT_NS / 2);
    pace->balance_ns = MIN(pace->balance_ns - paid_ns, MAX_CREDIT_NS);
    enum pace_verdict verdict = PACE_FINE;
    if (pace->runs >= TRIAL_RUNS && pace->forked_runs > pace->runs / 2)
        verdict = PACE_MOSTLY_FORKS;
    else if (pace->balance_ns < -MAX_OVERDRAFT_NS)
        verdict = PACE_SLOWER;
    if (verdict != PACE_FINE) {
        pace->runs = pace->forked_runs = 0;
        pace->balance_ns = 0;
        pace->rest_end_ns = now_ns + REST_NS;
    }
    return verdict;
}

bool pace_is_resting(const struct pace *pace, uint64_t now_ns)
{
    return now_ns < pace->rest_end_ns;
}

bool pace_has_recovered(const struct pace *pace, uint64_t now_ns)
{
    return now_ns >= pace->rest_end_ns + RECOVERY_NS && pace->runs >= TRIAL_RUNS;
}
