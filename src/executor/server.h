/* A fork server of either protocol: starts it, sends it runs, and replaces it when it is lost. */
#ifndef MOBFUZZ_EXECUTOR_SERVER_H
#define MOBFUZZ_EXECUTOR_SERVER_H

#include "executor/server_protocols.h"

bool server_start(struct server *server, struct error *err);

/* A fork copies only the thread that calls it, so the runs of such a server lack the others. */
bool server_has_threads(const struct server *server);

/* Ends its process. server_run_some starts another when it needs one. */
void server_stop(struct server *server);

/* Runs inputs from batch->done on, perhaps none. A server on AFL's protocol takes MODE_FORK to
 * mean a fresh process, and any other mode to mean what suits it. */
bool server_run_some(struct server *server, enum request_mode mode, struct batch *batch,
                     uint64_t slice_end_ns, struct error *err);

#endif
