/* Accepting, receiving and sending on emulated sockets. What the server sends goes straight to the
 * client, so a send never blocks. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_IO_H
#define MOBFUZZ_RUNTIME_SOCKET_IO_H

void socket_io_install(void);

#endif
