/* The back end for binaries with our runtime: reset, persistent and fork. The server in the target
 * does the work (protocol/channel.h). This end posts requests and reads the records. */
#ifndef MOBFUZZ_EXECUTOR_SERVER_CHANNEL_H
#define MOBFUZZ_EXECUTOR_SERVER_CHANNEL_H

#include "executor/backend.h"
#include "executor/process.h"

/* Before the server's process starts. */
void channel_prepare(struct channel *channel);

/* After its hello: waits until the program's constructors, or __AFL_INIT, have been reached. */
enum attempt channel_await_ready(struct channel *channel, const struct process *server,
                                 uint64_t deadline_ns);

/* Runs inputs from batch->done on. None is started after slice_end_ns, but for the first. */
enum attempt channel_run_some(struct target *target, const struct process *server,
                              enum request_mode mode, struct batch *batch, uint64_t slice_end_ns,
                              struct error *err);

/* Lets the server end its child's descendants, which are in a process group of their own. */
void channel_dismiss(struct channel *channel, const struct process *server);

#endif
