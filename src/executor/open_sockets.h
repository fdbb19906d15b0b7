/* Which real sockets a process has open for clients, by what /proc says. */
#ifndef MOBFUZZ_EXECUTOR_OPEN_SOCKETS_H
#define MOBFUZZ_EXECUTOR_OPEN_SOCKETS_H

/* The name of one, in the form that --socket takes, to be freed. NULL if there is none. */
char *open_socket_of(int process_id);

#endif
