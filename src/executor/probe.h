/* Single runs that the executor makes for its own checks. Their deaths go to executor_deaths. */
#ifndef MOBFUZZ_EXECUTOR_PROBE_H
#define MOBFUZZ_EXECUTOR_PROBE_H

#include "executor/server.h"

struct probe {
    struct server *server;
    struct batch runs;
    struct error *err;
    bool has_failed;
};

struct probe probe_begin(struct server *server, uint32_t timeout_ms, struct error *err);

/* Runs the sample's input. The result has traces, which last until probe_end. A run that was not
 * made reads as a timeout. */
struct run_result probe_run(struct probe *probe, const struct run *sample, enum request_mode mode);

/* False if the target can no longer be run. */
bool probe_end(struct probe *probe);

#endif
