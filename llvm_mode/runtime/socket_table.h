/* The program's emulated sockets. Each is one end of a real pair, so the kernel does the waiting,
 * duplicating and closing. The table holds what the program believes of it, and goes by inode. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_TABLE_H
#define MOBFUZZ_RUNTIME_SOCKET_TABLE_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
        struct sockaddr_storage room;
    };
    socklen_t size;
};

struct emulated_socket {
    uint64_t inode;
    int domain;
    int type;
    struct address address;
    bool is_bound;
    bool is_listening;
    bool is_connected;
    bool wants_packet_info;
};

/* Makes a pair of this real type, with SOCK_NONBLOCK and SOCK_CLOEXEC if wanted, and enters one end
 * as a copy of the model. Returns that end, or minus the error number. */
int socket_create(const struct emulated_socket *model, int real_type, int *other_end);

/* NULL for any other descriptor. */
struct emulated_socket *socket_find(int fd);

/* Whether a client could connect or send to it. */
bool socket_serves(const struct emulated_socket *socket);

bool socket_is_bound_to_path(const char *path);

/* Its address as the client reaches it, which is never a wildcard, and the client's own. */
struct address socket_reached_address(const struct emulated_socket *socket);
struct address socket_client_address(const struct emulated_socket *socket);

/* Gives an address to the program, as accept does. Takes NULL. */
void address_copy_out(struct address address, struct sockaddr *out, socklen_t *size);

/* The result of a sys_call as libc would give it. */
long as_libc(long result);

#endif
