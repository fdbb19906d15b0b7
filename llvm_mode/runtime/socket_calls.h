/* The calls that set a socket up. Every address is free to bind, and none can be connected to. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_CALLS_H
#define MOBFUZZ_RUNTIME_SOCKET_CALLS_H

/* Replaces these in libc, and all the others that --input socket needs. */
void socket_calls_install(void);

#endif
