#include "llvm_mode/runtime/socket_listener.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/socket_epoll.h"
#include "protocol/channel.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

/* As --socket takes it: tcp:80, udp:53 or unix:/run/control. */
struct name {
    char text[sizeof(struct address) + sizeof "unix:@"];
};

static struct name name_of(const struct emulated_socket *socket)
{
    struct name name;
    const char *path = socket->address.local.sun_path;
    if (socket->domain == AF_UNIX)
        snprintf(name.text, sizeof name.text, "unix:%s%s", *path ? "" : "@", path + !*path);
    else
        snprintf(name.text, sizeof name.text, "%s:%u", socket->type == SOCK_DGRAM ? "udp" : "tcp",
                 ntohs(socket->address.v4.sin_port));
    return name;
}

/* The user may give the whole name, or either half. */
static bool is_wanted(const char *name, const char *wanted)
{
    size_t head = strcspn(name, ":");
    return !wanted || !*wanted || strcmp(wanted, name) == 0 ||
           strcmp(wanted, name + head + 1) == 0 ||
           (strlen(wanted) == head && strncmp(wanted, name, head) == 0);
}

static const struct emulated_socket *server_at(int fd)
{
    const struct emulated_socket *socket = socket_find(fd);
    return socket && socket_serves(socket) ? socket : NULL;
}

bool listener_is_among(struct watched watched)
{
    for (int fd = 0; fd < PRIVATE_FD_END; fd++)
        if (server_at(fd) && watched.has(watched.context, fd))
            return true;
    return false;
}

/* A datagram socket may be there only for sending, unless it is waited on. But among threads it is
 * chance whose wait we see. */
static const struct emulated_socket *find_best(struct watched watched, bool has_threads)
{
    const struct emulated_socket *best = NULL;
    int best_rank = -1;
    for (int fd = 0; fd < PRIVATE_FD_END; fd++) {
        const struct emulated_socket *socket = server_at(fd);
        if (!socket || !is_wanted(name_of(socket).text, getenv(INPUT_SOCKET_VARIABLE)))
            continue;
        int rank = !has_threads && watched.has(watched.context, fd) ? 2 : socket->is_listening;
        if (rank > best_rank) {
            best = socket;
            best_rank = rank;
        }
    }
    return best;
}

/* IPv4 and IPv6 often come in pairs, which are named once. */
static void describe(struct listener *listener, const struct emulated_socket *socket)
{
    char *list = listener->description;
    struct name name = name_of(socket);
    size_t length = strlen(name.text);
    for (const char *at = list; (at = strstr(at, name.text)); at++)
        if (at[length] == ',' || !at[length])
            return;
    size_t used = strlen(list);
    snprintf(list + used, sizeof listener->description - used, "%s%s", used ? ", " : "", name.text);
}

static void add_descriptor(struct listener *listener, int fd)
{
    if (listener->fd_count == LISTENER_MAX_FDS)
        input_fail("the program has over %d descriptors for one socket", LISTENER_MAX_FDS);
    listener->is_nonblocking = sys_call(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK;
    listener->fd_flags[listener->fd_count] =
        sys_call(SYS_fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0;
    listener->fds[listener->fd_count++] = fd;
}

void listener_choose(struct listener *listener, struct watched watched)
{
    listener->has_threads = has_several_threads((int)sys_call(SYS_getpid));
    const struct emulated_socket *best = find_best(watched, listener->has_threads);
    if (best)
        describe(listener, best);
    for (int fd = 0; fd < PRIVATE_FD_END; fd++) {
        const struct emulated_socket *socket = server_at(fd);
        if (socket)
            describe(listener, socket);
        if (socket && socket == best)
            add_descriptor(listener, fd);
    }
    if (!best)
        input_fail("--socket %s names none of the program's sockets, which are %s",
                   getenv(INPUT_SOCKET_VARIABLE), listener->description);
    listener->socket = *best;
    epoll_sets_settle();
}

int listener_renew(const struct listener *listener)
{
    int clients_end = -1;
    int type = SOCK_DGRAM | SOCK_CLOEXEC | (listener->is_nonblocking ? SOCK_NONBLOCK : 0);
    int fresh = socket_create(&listener->socket, type, &clients_end);
    if (fresh < 0)
        input_fail("the program has no descriptor left for a client");
    for (unsigned i = 0; i < listener->fd_count; i++)
        sys_call(SYS_dup3, fresh, listener->fds[i], listener->fd_flags[i]);
    sys_call(SYS_close, fresh);
    if (!listener->has_threads || !has_several_threads((int)sys_call(SYS_getpid)))
        epoll_sets_replace();
    epoll_sets_fill();
    return clients_end;
}
