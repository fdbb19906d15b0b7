/* The two protocols in which server.c talks to a fork server. */
#ifndef MOBFUZZ_EXECUTOR_SERVER_PROTOCOLS_H
#define MOBFUZZ_EXECUTOR_SERVER_PROTOCOLS_H

#include "executor/backend.h"
#include "executor/process.h"

/* All zero, but for the target, is a server that has not been started. */
struct server {
    struct target *target;
    struct process process;
    bool has_our_runtime;
    uint64_t set_up_ns; /* from its hello until it was ready, if it has our runtime */
    unsigned deaths_in_a_row;
    size_t suspect_runs; /* that go one at a time, to find which writes over the channel */

    struct afl_server {
        bool takes_shared_input;
        pid_t stopped_child; /* between two turns of its persistent loop; or 0 */
        bool has_killed_child;
        uint64_t resident_limit_bytes; /* of a child, with what it inherits; 0 is none */
        uint64_t next_weighing_ns;
    } afl;
};

/* server_channel.c is for binaries with our runtime, which does the work (protocol/channel.h).
 * This end posts requests and reads the records. Prepare it before the process starts. */
void channel_prepare(struct channel *channel);

/* After its hello: waits until the program's constructors, or __AFL_INIT, have been reached. */
enum attempt channel_await_ready(const struct server *server, uint64_t deadline_ns);

/* Runs inputs from batch->done on. None is started after slice_end_ns, but for the first. */
enum attempt channel_run_some(const struct server *server, enum request_mode mode,
                              struct batch *batch, uint64_t slice_end_ns, struct error *err);

/* Lets the server end its child's descendants, which are in a process group of their own. */
void channel_dismiss(const struct server *server);

/* server_afl.c is for other compilers' binaries: AFL's fork server and persistent mode, after the
 * handshake of AFL 2.57b, of AFL++ up to 4.10c, or of AFL++ from 4.20c on. */
bool afl_read_word(const struct server *server, uint32_t *word, uint64_t deadline_ns);

/* Completes the handshake that began with this hello, and notes the map's size and the tokens. */
enum attempt afl_shake_hands(struct server *server, uint32_t hello, uint64_t deadline_ns,
                             struct error *err);

/* Runs the batch's next input; with fresh, in a process that has run no other. */
enum attempt afl_run_one(struct server *server, bool fresh, struct batch *batch, struct error *err);

#endif
