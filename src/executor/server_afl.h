/* The back end for other compilers' binaries: AFL's fork server and persistent mode, after the
 * handshake of AFL 2.57b, of AFL++ up to 4.10c, or of AFL++ from 4.20c on. */
#ifndef MOBFUZZ_EXECUTOR_SERVER_AFL_H
#define MOBFUZZ_EXECUTOR_SERVER_AFL_H

#include <stdint.h>

#include "executor/backend.h"
#include "executor/process.h"

/* What one server has offered and is doing. */
struct afl_server {
    bool takes_shared_input;
    uint8_t *tokens; /* to be freed; NULL if it offered none */
    uint32_t tokens_size;

    pid_t stopped_child; /* between two turns of its persistent loop; or 0 */
    bool has_killed_child;
    uint64_t resident_limit_bytes; /* of a child, with what it inherits; 0 is none */
    uint64_t next_weighing_ns;
};

bool afl_read_word(const struct process *server, uint32_t *word, uint64_t deadline_ns);

/* Completes the handshake that began with this hello, and sets the size of the target's map. */
enum attempt afl_shake_hands(struct afl_server *afl, struct target *target,
                             const struct process *server, uint32_t hello, uint64_t deadline_ns,
                             struct error *err);

/* Runs the batch's next input; with fresh, in a process that has run no other. */
enum attempt afl_run_one(struct afl_server *afl, struct target *target,
                         const struct process *server, bool fresh, struct batch *batch,
                         struct error *err);

#endif
