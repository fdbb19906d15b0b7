/* socket_server TRANSPORT WAIT [PORT]: a server in each of the usual shapes, on the loopback
 * address.
 *
 * TRANSPORT is tcp, tcp6, udp, unix or both (UDP and TCP). It answers each read with its bytes in
 * brackets, and the end of a connection with a full stop. Some words are commands. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *shape;
static uint16_t port;
static int listener;
static int set;
static int hand_over[2];
static bool is_datagram;
static bool is_logged_in;

static bool is(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

static struct sockaddr_in loopback(void)
{
    return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
}

static int open_listener(const char *transport)
{
    struct sockaddr_in v4 = loopback();
    struct sockaddr_in6 v6 = { AF_INET6, htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT };
    struct sockaddr_un local = { AF_UNIX, "control" };
    is_datagram = is(transport, "udp");
    int domain = is(transport, "unix") ? AF_UNIX : is(transport, "tcp6") ? AF_INET6 : AF_INET;
    int fd = socket(domain, is_datagram ? SOCK_DGRAM : SOCK_STREAM, 0);
    bool failed = domain == AF_UNIX
                      ? bind(fd, (void *)&local, sizeof local) || chmod(local.sun_path, 0600)
                  : domain == AF_INET6 ? bind(fd, (void *)&v6, sizeof v6)
                                       : bind(fd, (void *)&v4, sizeof v4);
    if (failed || (!is_datagram && listen(fd, 1)))
        exit(1);
    return fd;
}

static void watch(int fd)
{
    struct epoll_event event = { EPOLLIN | (is(shape, "edge") ? EPOLLET : 0), { .fd = fd } };
    epoll_ctl(set, EPOLL_CTL_ADD, fd, &event);
}

static void await(int fd)
{
    fd_set reads;
    FD_ZERO(&reads);
    FD_SET(fd, &reads);
    struct pollfd item = { fd, POLLIN, 0 };
    struct epoll_event event = { .data.fd = -1 };
    if (is(shape, "select"))
        select(fd + 1, &reads, NULL, NULL, NULL);
    while (is(shape, "poll") && poll(&item, 1, 100000) == 0)
        continue;
    while (is(shape, "spin") && poll(&item, 1, 0) == 0)
        usleep(1000);
    while ((is(shape, "epoll") || is(shape, "edge")) && event.data.fd != fd)
        epoll_wait(set, &event, 1, -1);
}

static void dial_own_port(int fd)
{
    struct sockaddr_in address = loopback();
    int by_libc = connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address);
    dprintf(fd, "%d %ld", by_libc, syscall(SYS_socket, AF_INET, SOCK_STREAM, 0));
}

static void obey(int fd, const char *text)
{
    struct sockaddr_in peer = { 0 };
    char block[100000];
    if (is(text, "login"))
        is_logged_in = true;
    if (is_logged_in && is(text, "boom"))
        abort();
    if (is(text, "nap"))
        sleep(1000);
    for (int slice = 0; is(text, "toil") && slice < 500; slice++)
        if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0) != 0)
            dprintf(fd, "disturbed");
    if (is(text, "deaf"))
        epoll_ctl(set, EPOLL_CTL_DEL, listener, NULL);
    if (is(text, "dial"))
        dial_own_port(fd);
    if (is(text, "peer") && getpeername(fd, (void *)&peer, &(socklen_t){ sizeof peer }) == 0)
        dprintf(fd, "%s", inet_ntoa(peer.sin_addr));
    if (is(text, "block"))
        dprintf(fd, "%zd", recv(fd, block, sizeof block, MSG_WAITALL));
    if (is(text, "spill")) {
        volatile size_t too_many = 64;
        char *small = malloc(4);
        dprintf(fd, "%zd", read(fd, small, too_many));
        free(small);
    }
}

static void *converse(void *argument)
{
    int fd = (int)(intptr_t)argument;
    watch(fd);
    for (char text[256] = ""; !is(text, "quit");) {
        await(fd);
        ssize_t size = read(fd, text, sizeof text - 1);
        if (size < 0 || (size == 0 && !is_datagram))
            break;
        text[size] = '\0';
        dprintf(fd, "[%s]", text);
        obey(fd, text);
    }
    dprintf(fd, ".");
    close(fd);
    return NULL;
}

static void *work(void *unused)
{
    for (int fd; read(hand_over[0], &fd, sizeof fd) > 0;)
        converse((void *)(intptr_t)fd);
    return unused;
}

static void reap(int number)
{
    (void)number;
    waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED); /* NOLINT(bugprone-signal-handler) */
}

static void serve(int fd)
{
    pthread_t thread;
    if (is(shape, "thread")) {
        pthread_create(&thread, NULL, converse, (void *)(intptr_t)fd);
        pthread_detach(thread);
    } else if (is(shape, "pool")) {
        write(hand_over[1], &fd, sizeof fd);
    } else if (is(shape, "fork") || is(shape, "reap") || is(shape, "waitid")) {
        if (!is(shape, "reap"))
            signal(SIGCHLD, is(shape, "fork") ? SIG_IGN : reap);
        if (fork() == 0)
            _exit(converse((void *)(intptr_t)fd) != NULL);
        close(fd);
        if (is(shape, "reap"))
            wait(NULL);
    } else {
        converse((void *)(intptr_t)fd);
    }
}

int main(int argc, char **argv)
{
    pthread_t worker;
    shape = argv[2];
    port = argc > 3 ? (uint16_t)strtoul(argv[3], NULL, 10) : 0;
    int other = is(argv[1], "both") ? open_listener("udp") : -1;
    listener = open_listener(argv[1]);
    set = epoll_create1(0);
    watch(listener);
    if (is(shape, "daemon") && fork() > 0)
        return 0;
    if (is(shape, "pool") && pipe(hand_over) == 0)
        pthread_create(&worker, NULL, work, NULL);

    struct pollfd both[] = { { other, POLLIN, 0 }, { listener, POLLIN, 0 } };
    if (other >= 0 && poll(both, 2, -1) > 0 && both[0].revents)
        return converse((void *)(intptr_t)other) != NULL;
    if (is_datagram)
        return converse((void *)(intptr_t)listener) != NULL;
    for (;;) {
        await(listener);
        serve(accept(listener, NULL, NULL));
    }
}
