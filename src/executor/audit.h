/* Decides whether a fast executor may go on. It must give the traces that fork gives, and be the
 * faster. */
#ifndef MOBFUZZ_EXECUTOR_AUDIT_H
#define MOBFUZZ_EXECUTOR_AUDIT_H

#include "executor/server.h"

/* All zero to begin with. */
struct audit {
    uint64_t runs;
    uint64_t forked_runs;
    uint64_t comparisons;
    uint64_t next_comparison_ns;
    char objection[160]; /* why fork should be used instead; "" while there is no reason */
    bool doubts_results; /* the objection is not only one of speed */
};

/* True, with the objection set, if the runtime has reported why it cannot serve this mode. */
bool audit_find_obstacle(struct audit *audit, const struct target *target, enum request_mode mode);

/* Takes note of batch->runs[first..done), which were requested under reset, and now and then runs
 * one of them again both ways. */
bool audit_runs(struct audit *audit, struct server *server, struct target *target,
                const struct batch *batch, size_t first, struct error *err);

#endif
