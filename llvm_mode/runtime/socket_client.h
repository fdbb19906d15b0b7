/* --input socket: a client that lives inside the server's process, and takes one step whenever the
 * server has nothing left to do.
 *
 * The first such moment ends the start-up, and the fork server starts there. Then the client sends
 * each message as a datagram; or it connects, sends each, and closes its side. It connects again if
 * the server hangs up early. The step after the last ends the run.
 *
 *   socket_calls.c     socket, bind, connect and the other calls that set one up
 *   socket_io.c        accepting, receiving and sending
 *   socket_waits.c     poll, select, epoll and sleeps: when the server has nothing to do
 *   socket_tasks.c     whether that goes for its other threads and processes too
 *   socket_listener.c  which socket takes the input
 *   socket_epoll.c     epoll sets for each run
 *   socket_table.c     what the program believes of its sockets */
#ifndef MOBFUZZ_RUNTIME_SOCKET_CLIENT_H
#define MOBFUZZ_RUNTIME_SOCKET_CLIENT_H

#include <stddef.h>

#include "llvm_mode/runtime/socket_listener.h"

void client_install(void);

/* False during the start-up, and in the fork server. */
bool client_has_begun(void);

/* Whether the client has a step to take, should this wait find the whole server idle. */
bool client_is_due(struct watched watched);
void client_step(struct watched watched);

/* For accept, which has taken the client's knock off the listener. Returns the server's end of a
 * new connection, or minus the error number. */
int client_connect(const struct emulated_socket *listener, int flags);

/* Takes what the server sends, and shows it on standard output unless that is discarded. */
void client_hear(const void *bytes, size_t size);

#endif
