#include "llvm_mode/runtime/socket_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/input_guards.h"
#include "llvm_mode/runtime/patch.h"
#include "llvm_mode/runtime/socket_client.h"
#include "llvm_mode/runtime/socket_epoll.h"
#include "llvm_mode/runtime/socket_io.h"
#include "llvm_mode/runtime/socket_waits.h"
#include "protocol/syscall.h"

#define TYPE_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

/* For a program that leaves the choice to the system. */
#define FIRST_FREE_PORT 49152

static socklen_t address_bytes(int domain)
{
    if (domain == AF_INET6)
        return sizeof(struct sockaddr_in6);
    return domain == AF_INET ? sizeof(struct sockaddr_in) : sizeof(sa_family_t);
}

/* A datagram socket whose other end is gone is never readable, and does not hang up. */
static int on_socket(int domain, int type, int protocol)
{
    if (domain == AF_NETLINK)
        return (int)syscall(SYS_socket, domain, type, protocol);
    struct emulated_socket model = {
        .domain = domain,
        .type = type & ~TYPE_FLAGS,
        .address = { .any.sa_family = (sa_family_t)domain, .size = address_bytes(domain) },
    };
    int other_end = -1;
    int fd = socket_create(&model, SOCK_DGRAM | (type & TYPE_FLAGS), &other_end);
    sys_call(SYS_close, other_end);
    return (int)as_libc(fd);
}

static void give_port(struct emulated_socket *socket)
{
    static uint16_t ports_given;
    bool has_ports = socket->domain == AF_INET || socket->domain == AF_INET6;
    if (has_ports && socket->address.v4.sin_port == 0)
        socket->address.v4.sin_port = htons(FIRST_FREE_PORT + ports_given++);
    socket->is_bound = true;
}

static int on_bind(int fd, const struct sockaddr *address, socklen_t size)
{
    struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_bind, fd, address, size);
    if (socket->is_bound || size < socket->address.size || size > sizeof socket->address.room)
        return (int)as_libc(-EINVAL);
    if (socket->domain != AF_INET && socket->domain != AF_INET6)
        socket->address.size = MIN(size, sizeof socket->address.local);
    memcpy(&socket->address.any, address, socket->address.size);
    give_port(socket);
    return 0;
}

static int on_listen(int fd, int backlog)
{
    struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_listen, fd, backlog);
    if (socket->type != SOCK_STREAM && socket->type != SOCK_SEQPACKET)
        return (int)as_libc(-EOPNOTSUPP);
    give_port(socket);
    socket->is_listening = true;
    return 0;
}

/* A datagram server may tie its socket to the client. */
static int on_connect(int fd, const struct sockaddr *address, socklen_t size)
{
    struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_connect, fd, address, size);
    if (socket->type != SOCK_DGRAM || !socket->is_bound)
        return (int)as_libc(-ECONNREFUSED);
    socket->is_connected = address->sa_family != AF_UNSPEC;
    return 0;
}

static int on_shutdown(int fd, int how)
{
    const struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_shutdown, fd, how);
    bool is_connection = socket->is_connected && socket->type != SOCK_DGRAM;
    return is_connection ? (int)as_libc(sys_call(SYS_shutdown, fd, how)) : 0;
}

static int on_getsockname(int fd, struct sockaddr *address, socklen_t *size)
{
    const struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_getsockname, fd, address, size);
    address_copy_out(socket->address, address, size);
    return 0;
}

static int on_getpeername(int fd, struct sockaddr *address, socklen_t *size)
{
    const struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_getpeername, fd, address, size);
    if (!socket->is_connected)
        return (int)as_libc(-ENOTCONN);
    address_copy_out(socket_client_address(socket), address, size);
    return 0;
}

static int on_setsockopt(int fd, int level, int name, const int *value, socklen_t size)
{
    struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_setsockopt, fd, level, name, value, size);
    if ((level == IPPROTO_IP && name == IP_PKTINFO) ||
        (level == IPPROTO_IPV6 && name == IPV6_RECVPKTINFO))
        socket->wants_packet_info = size < sizeof *value || *value;
    return 0;
}

static int give_number(int number, void *value, socklen_t *size)
{
    *size = MIN(*size, sizeof number);
    memcpy(value, &number, *size);
    return 0;
}

/* The pair answers for sockets in general. A protocol's own options are all zero, or empty. */
static int on_getsockopt(int fd, int level, int name, void *value, socklen_t *size)
{
    const struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)syscall(SYS_getsockopt, fd, level, name, value, size);
    if (level != SOL_SOCKET) {
        *size = level == IPPROTO_IP && name == IP_OPTIONS ? 0 : *size;
        memset(value, 0, *size);
        return 0;
    }
    switch (name) {
    case SO_DOMAIN:
        return give_number(socket->domain, value, size);
    case SO_TYPE:
        return give_number(socket->type, value, size);
    case SO_ACCEPTCONN:
        return give_number(socket->is_listening, value, size);
    default:
        return (int)as_libc(sys_call(SYS_getsockopt, fd, level, name, value, size));
    }
}

/* Through any socket, a program can ask about the host's interfaces, or change them. */
static int on_ioctl(int fd, unsigned request, void *argument)
{
    if (_IOC_TYPE(request) != SOCK_IOC_TYPE || !socket_find(fd))
        return (int)syscall(SYS_ioctl, fd, request, argument);
    bool only_asks = request == SIOCGIFNAME || request == SIOCGIFINDEX || request == SIOCGIFCONF ||
                     request == SIOCGIFFLAGS || request == SIOCGIFMTU || request == SIOCGIFHWADDR;
    return (int)as_libc(only_asks ? sys_call(SYS_ioctl, fd, request, argument) : -EOPNOTSUPP);
}

/* A Unix socket gets no file, which a server may then want to give rights to. */
static int on_chmod(const char *path, mode_t mode)
{
    return socket_is_bound_to_path(path) ? 0 : (int)syscall(SYS_fchmodat, AT_FDCWD, path, mode);
}

static int on_chown(const char *path, uid_t user, gid_t group)
{
    return socket_is_bound_to_path(path)
               ? 0
               : (int)syscall(SYS_fchownat, AT_FDCWD, path, user, group, 0);
}

void socket_calls_install(void)
{
    static const struct replacement list[] = {
        { "socket", on_socket },
        { "bind", on_bind },
        { "listen", on_listen },
        { "connect", on_connect },
        { "shutdown", on_shutdown },
        { "getsockname", on_getsockname },
        { "getpeername", on_getpeername },
        { "setsockopt", on_setsockopt },
        { "getsockopt", on_getsockopt },
        { "ioctl", on_ioctl },
        { "chmod", on_chmod },
        { "chown", on_chown },
    };
    patch_libc(list, COUNT_OF(list));
    socket_io_install();
    waits_install();
    epoll_sets_install();
    client_install();
    guard_network(INPUT_SOCKET);
}
