/* The one socket, of those that the server has opened, which takes the input. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_LISTENER_H
#define MOBFUZZ_RUNTIME_SOCKET_LISTENER_H

#include "llvm_mode/runtime/socket_table.h"
#include "protocol/input_kind.h"

#define LISTENER_MAX_FDS 16

struct listener {
    struct emulated_socket socket;
    bool is_nonblocking;
    bool has_threads; /* the server has, which may be waiting on its epoll sets */
    unsigned fd_count;
    int fds[LISTENER_MAX_FDS];
    int fd_flags[LISTENER_MAX_FDS];
    char description[sizeof(struct input_note)]; /* its name, and those of the others */
};

/* The descriptors that a thread is waiting on. */
struct watched {
    bool (*has)(const void *context, int fd);
    const void *context;
};

/* Whether that is a wait for a client. */
bool listener_is_among(struct watched watched);

/* At such a wait, which ends the start-up. Fails if the user has named a socket that is not there.
 */
void listener_choose(struct listener *listener, struct watched watched);

/* Gives this run a socket and epoll sets that no other has touched. Returns the client's end. */
int listener_renew(const struct listener *listener);

#endif
