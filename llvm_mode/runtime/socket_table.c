#include "llvm_mode/runtime/socket_table.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "protocol/syscall.h"

/* Made in the start-up and in one run, whether closed since or not. */
#define SOCKETS_MAX 4096u

#define CLIENT_PORT 40000

static struct emulated_socket *_Atomic table;
static atomic_uint count;

static uint64_t inode_of_socket(int fd)
{
    struct stat status;
    return sys_call(SYS_fstat, fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static struct emulated_socket *add_row(void)
{
    struct emulated_socket *none = NULL;
    if (!table)
        atomic_compare_exchange_strong(&table, &none,
                                       sys_map(SOCKETS_MAX * sizeof *none, MAP_PRIVATE));
    unsigned index = table ? count++ : SOCKETS_MAX;
    return index < SOCKETS_MAX ? &table[index] : NULL;
}

int socket_create(const struct emulated_socket *model, int real_type, int *other_end)
{
    struct emulated_socket *socket = add_row();
    int ends[2];
    long failure = socket ? sys_call(SYS_socketpair, AF_UNIX, real_type, 0, ends) : -ENFILE;
    if (failure)
        return (int)failure;
    *socket = *model;
    socket->inode = inode_of_socket(ends[0]);
    *other_end = ends[1];
    return ends[0];
}

struct emulated_socket *socket_find(int fd)
{
    uint64_t inode = count ? inode_of_socket(fd) : 0;
    for (unsigned i = MIN(count, SOCKETS_MAX); inode && i-- > 0;)
        if (table[i].inode == inode)
            return &table[i];
    return NULL;
}

bool socket_serves(const struct emulated_socket *socket)
{
    bool is_known =
        socket->domain == AF_INET || socket->domain == AF_INET6 || socket->domain == AF_UNIX;
    return is_known && (socket->is_listening ||
                        (socket->type == SOCK_DGRAM && socket->is_bound && !socket->is_connected));
}

bool socket_is_bound_to_path(const char *path)
{
    for (unsigned i = 0; *path && i < MIN(count, SOCKETS_MAX); i++)
        if (table[i].domain == AF_UNIX && strcmp(table[i].address.local.sun_path, path) == 0)
            return true;
    return false;
}

struct address socket_reached_address(const struct emulated_socket *socket)
{
    struct address address = socket->address;
    if (socket->domain == AF_INET && address.v4.sin_addr.s_addr == INADDR_ANY)
        address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (socket->domain == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
        address.v6.sin6_addr = in6addr_loopback;
    return address;
}

struct address socket_client_address(const struct emulated_socket *socket)
{
    /* The sender of a datagram needs a name to be answered by. */
    static const char name[] = "\0client";
    struct address address = socket_reached_address(socket);
    if (socket->domain == AF_UNIX) {
        address.size = sizeof(sa_family_t) + (socket->type == SOCK_DGRAM ? sizeof name - 1 : 0);
        memcpy(address.local.sun_path, name, sizeof name);
    } else {
        address.v4.sin_port = htons(CLIENT_PORT); /* where IPv6 has it too */
    }
    return address;
}

void address_copy_out(struct address address, struct sockaddr *out, socklen_t *size)
{
    if (!out || !size)
        return;
    memcpy(out, &address.any, MIN(*size, address.size));
    *size = address.size;
}

long as_libc(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}
