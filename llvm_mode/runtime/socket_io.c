#include "llvm_mode/runtime/socket_io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/patch.h"
#include "llvm_mode/runtime/socket_client.h"
#include "llvm_mode/runtime/socket_tasks.h"
#include "llvm_mode/runtime/socket_waits.h"
#include "protocol/syscall.h"

#define LOOPBACK_INTERFACE 1

/* ---- Receiving ---- */

struct receive_call {
    int fd;
    struct msghdr *data; /* with no room for an address or for control messages */
    int flags;
    size_t least_bytes; /* for MSG_WAITALL */
};

static size_t total_bytes(const struct iovec *parts, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i].iov_len;
    return total;
}

static bool lacks_bytes(const struct receive_call *call)
{
    int waiting = 0;
    return call->least_bytes > 0 && sys_call(SYS_ioctl, call->fd, FIONREAD, &waiting) == 0 &&
           (size_t)waiting < call->least_bytes;
}

static long attempt_receive(const void *context, struct timespec limit)
{
    const struct receive_call *call = context;
    bool is_short = lacks_bytes(call);
    struct pollfd item = { .fd = call->fd, .events = is_short ? POLLRDHUP : POLLIN };
    long ready = is_short || limit.tv_nsec > 0 ? tasks_poll(&item, 1, limit, NULL) : 1;

    /* A signal does not interrupt it, as under SA_RESTART. */
    return ready > 0 ? sys_call(SYS_recvmsg, call->fd, call->data, call->flags | MSG_DONTWAIT)
                     : -EAGAIN;
}

static bool is_received_from(const void *context, int fd)
{
    return ((const struct receive_call *)context)->fd == fd;
}

static long await_data(int fd, struct msghdr *data, int flags, bool is_stream)
{
    bool blocks = !(flags & MSG_DONTWAIT) && !(sys_call(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK);
    bool wants_all = blocks && is_stream && (flags & MSG_WAITALL);
    struct receive_call call = { fd, data, flags,
                                 wants_all ? total_bytes(data->msg_iov, data->msg_iovlen) : 0 };
    return wait_for(
        (struct wait){ attempt_receive, { is_received_from, &call }, blocks ? WAIT_FOREVER : 0 });
}

static void set_control(struct msghdr *message, size_t room, struct cmsghdr head, const void *data)
{
    if (room < CMSG_LEN(head.cmsg_len)) {
        message->msg_flags |= MSG_CTRUNC;
        return;
    }
    memcpy(CMSG_DATA((struct cmsghdr *)message->msg_control), data, head.cmsg_len);
    message->msg_controllen = MIN(room, CMSG_SPACE(head.cmsg_len));
    head.cmsg_len = CMSG_LEN(head.cmsg_len);
    memcpy(message->msg_control, &head, sizeof head);
}

/* A server that is bound to every address asks which of them a datagram came to. */
static void add_packet_info(const struct emulated_socket *socket, struct msghdr *message,
                            size_t room)
{
    struct address reached = socket_reached_address(socket);
    struct in_pktinfo v4 = { LOOPBACK_INTERFACE, reached.v4.sin_addr, reached.v4.sin_addr };
    struct in6_pktinfo v6 = { reached.v6.sin6_addr, LOOPBACK_INTERFACE };
    if (socket->domain == AF_INET)
        set_control(message, room, (struct cmsghdr){ sizeof v4, IPPROTO_IP, IP_PKTINFO }, &v4);
    else
        set_control(message, room, (struct cmsghdr){ sizeof v6, IPPROTO_IPV6, IPV6_PKTINFO }, &v6);
}

static long receive(const struct emulated_socket *socket, int fd, struct msghdr *message, int flags)
{
    bool is_stream = socket->type == SOCK_STREAM;
    if (is_stream && !socket->is_connected)
        return -ENOTCONN;
    if (flags & MSG_ERRQUEUE)
        return -EAGAIN;
    struct msghdr data = { .msg_iov = message->msg_iov, .msg_iovlen = message->msg_iovlen };
    long size = await_data(fd, &data, flags, is_stream);
    if (size < 0)
        return size;

    size_t room = message->msg_control ? message->msg_controllen : 0;
    message->msg_flags = data.msg_flags;
    message->msg_controllen = 0;
    if (socket->type == SOCK_DGRAM && socket->wants_packet_info)
        add_packet_info(socket, message, room);
    address_copy_out(is_stream ? (struct address){ 0 } : socket_client_address(socket),
                     message->msg_name, &message->msg_namelen);
    return size;
}

static ssize_t on_recvmsg(int fd, struct msghdr *message, int flags)
{
    const struct emulated_socket *socket = socket_find(fd);
    return socket ? as_libc(receive(socket, fd, message, flags))
                  : tasks_pass(SYS_recvmsg, fd, message, flags);
}

/* One at a time, since the client sends the next only when the server is idle. */
static int on_recvmmsg(int fd, struct mmsghdr *list, unsigned count, int flags,
                       struct timespec *timeout)
{
    if (count == 0 || !socket_find(fd))
        return (int)tasks_pass(SYS_recvmmsg, fd, list, count, flags, timeout);
    ssize_t size = on_recvmsg(fd, &list->msg_hdr, flags & ~MSG_WAITFORONE);
    if (size < 0)
        return -1;
    list->msg_len = (unsigned)size;
    return 1;
}

static ssize_t on_recvfrom(int fd, void *buffer, size_t size, int flags, struct sockaddr *sender,
                           socklen_t *sender_size)
{
    const struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return tasks_pass(SYS_recvfrom, fd, buffer, size, flags, sender, sender_size);
    struct msghdr message = { .msg_name = sender_size ? sender : NULL,
                              .msg_namelen = sender && sender_size ? *sender_size : 0,
                              .msg_iov = &(struct iovec){ buffer, size },
                              .msg_iovlen = 1 };
    long result = receive(socket, fd, &message, flags);
    if (result >= 0 && sender && sender_size)
        *sender_size = message.msg_namelen;
    return as_libc(result);
}

static ssize_t on_recv(int fd, void *buffer, size_t size, int flags)
{
    return on_recvfrom(fd, buffer, size, flags, NULL, NULL);
}

static ssize_t on_readv(int fd, struct iovec *parts, int count)
{
    const struct emulated_socket *socket = socket_find(fd);
    struct msghdr message = { .msg_iov = parts, .msg_iovlen = (size_t)count };
    return socket ? as_libc(receive(socket, fd, &message, 0))
                  : tasks_pass(SYS_readv, fd, parts, count);
}

static ssize_t on_read(int fd, void *buffer, size_t size)
{
    const struct emulated_socket *socket = size > 0 ? socket_find(fd) : NULL;
    struct msghdr message = { .msg_iov = &(struct iovec){ buffer, size }, .msg_iovlen = 1 };
    return socket ? as_libc(receive(socket, fd, &message, 0))
                  : tasks_pass(SYS_read, fd, buffer, size);
}

/* A client that wants to connect knocks, by a datagram to the listener. */
static int on_accept4(int fd, struct sockaddr *peer, socklen_t *peer_size, int flags)
{
    const struct emulated_socket *socket = socket_find(fd);
    if (!socket)
        return (int)tasks_pass(SYS_accept4, fd, peer, peer_size, flags);
    long result = socket->is_listening ? await_data(fd, &(struct msghdr){ 0 }, 0, false) : -EINVAL;
    if (result >= 0)
        result = client_connect(socket, flags);
    if (result >= 0)
        address_copy_out(socket_client_address(socket), peer, peer_size);
    return (int)as_libc(result);
}

static int on_accept(int fd, struct sockaddr *peer, socklen_t *peer_size)
{
    return on_accept4(fd, peer, peer_size, 0);
}

/* ---- Sending ---- */

static ssize_t deliver(const struct emulated_socket *socket, const struct iovec *parts,
                       size_t count)
{
    if (socket->type == SOCK_STREAM && !socket->is_connected)
        return as_libc(-ENOTCONN);
    size_t total = total_bytes(parts, count);
    if (total > INT32_MAX)
        return as_libc(-EFAULT);
    for (size_t i = 0; i < count; i++)
        client_hear(parts[i].iov_base, parts[i].iov_len);
    return (ssize_t)total;
}

static ssize_t on_sendmsg(int fd, const struct msghdr *message, int flags)
{
    const struct emulated_socket *socket = socket_find(fd);
    return socket ? deliver(socket, message->msg_iov, message->msg_iovlen)
                  : tasks_pass(SYS_sendmsg, fd, message, flags);
}

static int on_sendmmsg(int fd, struct mmsghdr *list, unsigned count, int flags)
{
    for (unsigned i = 0; i < count; i++) {
        ssize_t size = on_sendmsg(fd, &list[i].msg_hdr, flags);
        if (size < 0)
            return i > 0 ? (int)i : -1;
        list[i].msg_len = (unsigned)size;
    }
    return (int)count;
}

static ssize_t on_sendto(int fd, void *bytes, size_t size, int flags, const struct sockaddr *to,
                         socklen_t to_size)
{
    const struct emulated_socket *socket = socket_find(fd);
    return socket ? deliver(socket, &(struct iovec){ bytes, size }, 1)
                  : tasks_pass(SYS_sendto, fd, bytes, size, flags, to, to_size);
}

static ssize_t on_send(int fd, void *bytes, size_t size, int flags)
{
    return on_sendto(fd, bytes, size, flags, NULL, 0);
}

static ssize_t on_writev(int fd, const struct iovec *parts, int count)
{
    const struct emulated_socket *socket = count >= 0 ? socket_find(fd) : NULL;
    return socket ? deliver(socket, parts, (size_t)count)
                  : tasks_pass(SYS_writev, fd, parts, count);
}

static ssize_t on_write(int fd, void *bytes, size_t size)
{
    const struct emulated_socket *socket = socket_find(fd);
    return socket ? deliver(socket, &(struct iovec){ bytes, size }, 1)
                  : tasks_pass(SYS_write, fd, bytes, size);
}

static ssize_t on_sendfile(int fd, int source, off_t *offset, size_t size)
{
    if (!socket_find(fd))
        return tasks_pass(SYS_sendfile, fd, source, offset, size);
    char chunk[8192];
    size_t total = 0;
    long count = 0;
    for (; total < size; total += (size_t)count) {
        count = sys_call(offset ? SYS_pread64 : SYS_read, source, chunk,
                         MIN(sizeof chunk, size - total), offset ? *offset : 0);
        if (count <= 0)
            break;
        client_hear(chunk, (size_t)count);
        if (offset)
            *offset += count;
    }
    return total > 0 ? (ssize_t)total : as_libc(count);
}

void socket_io_install(void)
{
    static const struct replacement list[] = {
        { "accept", on_accept },   { "accept4", on_accept4 },   { "read", on_read },
        { "readv", on_readv },     { "recv", on_recv },         { "recvfrom", on_recvfrom },
        { "recvmsg", on_recvmsg }, { "recvmmsg", on_recvmmsg }, { "write", on_write },
        { "writev", on_writev },   { "send", on_send },         { "sendto", on_sendto },
        { "sendmsg", on_sendmsg }, { "sendmmsg", on_sendmmsg }, { "sendfile", on_sendfile },
    };
    patch_libc(list, COUNT_OF(list));
}
