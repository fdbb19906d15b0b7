/* A fork server of either protocol: starts it, sends it runs, and replaces it when it is lost. */
#ifndef MOBFUZZ_EXECUTOR_SERVER_H
#define MOBFUZZ_EXECUTOR_SERVER_H

#include "executor/process.h"
#include "executor/server_afl.h"

/* All zero is a server that has not been started. */
struct server {
    struct process process;
    bool has_our_runtime;
    struct afl_server afl;
    uint64_t restarts;
    unsigned deaths_in_a_row;
    size_t suspect_runs; /* that go one at a time, to find which writes over the channel */
};

bool server_start(struct server *server, struct target *target, struct error *err);

/* A fork copies only the thread that calls it, so the runs of such a server lack the others. */
bool server_has_threads(const struct server *server, const struct target *target);

/* Ends its process. server_run_some starts another when it needs one. */
void server_stop(struct server *server, struct target *target);
void server_free(struct server *server, struct target *target);

/* Runs inputs from batch->done on, perhaps none. A server on AFL's protocol takes MODE_FORK to
 * mean a fresh process, and any other mode to mean what suits it. */
bool server_run_some(struct server *server, struct target *target, enum request_mode mode,
                     struct batch *batch, uint64_t slice_end_ns, struct error *err);

#endif
