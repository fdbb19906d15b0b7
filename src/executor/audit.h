/* Decides whether a fast executor may go on. It must give the traces that fork gives, and be the
 * faster. */
#ifndef MOBFUZZ_EXECUTOR_AUDIT_H
#define MOBFUZZ_EXECUTOR_AUDIT_H

#include "base/time_share.h"
#include "executor/pace.h"
#include "executor/server.h"

/* All zero to begin with. */
struct audit {
    struct pace pace;
    uint64_t comparisons;
    struct time_share share; /* of the last comparison, in the time since */
    uint64_t compared_ns;
    uint64_t began_ns;      /* the audit of a persistent loop */
    struct batch reference; /* one of its inputs, with the result of a fork; the owner frees it */
    bool has_judged_loop;
    char objection[256]; /* why fork should be used instead; "" while there is no reason */
    bool doubts_results; /* the objection is that it gives others than fork */
    bool is_about_speed; /* then reset is tried again after a rest, and the objection may go */
};

/* Takes note of batch->runs[first..done), which were requested in this mode. Under reset it now
 * and then runs one of them again both ways. A persistent loop is audited once, unless the
 * user has named that executor: its later turns must tell inputs apart if forks do. */
bool audit_runs(struct audit *audit, struct server *server, enum request_mode mode,
                const struct batch *batch, size_t first, struct error *err);

#endif
