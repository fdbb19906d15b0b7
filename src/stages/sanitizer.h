/* Runs inputs through the builds that -w names, which see errors that do not crash the fast build.
 * They get every queue entry, and in what time is left a sample of the other mutants: an overflow
 * by one byte seldom changes a trace. Their runs count towards neither -E nor the campaign's speed.
 */
#ifndef MOBFUZZ_STAGES_SANITIZER_H
#define MOBFUZZ_STAGES_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/hash_set.h"
#include "campaign/runner.h"
#include "feedback/fault_history.h"

struct sanitizer_build {
    char **argv;
    struct executor *executor;
    struct feedback feedback;     /* only so that the target need not send every trace */
    struct fault_history crashes; /* its edges are not those of the fast build */
    struct hash_set blamed;       /* for a build without edges: the entries that led to a crash */
};

struct sanitizers {
    struct sanitizer_build builds[PATH_LIST_MAX];
    size_t count;
    size_t next_entry;          /* the place in the queue of the first that has not been run */
    struct hash_set behaviours; /* the counters of the mutants that have been */
    struct batch batch;
    uint32_t sources[BATCH_RUNS]; /* the entry that each input of the batch is, or came from */
};

/* Once the seeds have run. A failure is left in the runner. Close them in any case. */
void sanitizers_open(struct sanitizers *sanitizers, struct runner *runner);
void sanitizers_close(struct sanitizers *sanitizers);

/* Takes its sample from the batch that the runner has just run. */
void stage_sanitize(struct runner *runner, struct sanitizers *sanitizers);

/* Gives a finished campaign's last entries a few seconds more. */
void stage_sanitize_the_rest(struct runner *runner, struct sanitizers *sanitizers);

#endif
