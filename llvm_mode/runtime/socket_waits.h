/* Every way in which a server waits. One that would block is the client's turn instead, so a run
 * takes no longer than its work, and a timeout passes only while another thread or process works.
 */
#ifndef MOBFUZZ_RUNTIME_SOCKET_WAITS_H
#define MOBFUZZ_RUNTIME_SOCKET_WAITS_H

#include <stdint.h>
#include <time.h>

#include "llvm_mode/runtime/socket_listener.h"

#define WAIT_FOREVER UINT64_MAX

struct wait {
    /* Makes the call for at most that long. Returns as sys_call does, with -EAGAIN if nothing came.
     * It gets the context of watched. */
    long (*attempt)(const void *context, struct timespec limit);
    struct watched watched;
    uint64_t timeout_ns;
};

/* Returns what the last attempt did. */
long wait_for(struct wait wait);

void waits_install(void);

#endif
