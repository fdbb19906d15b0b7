#include "llvm_mode/runtime/socket_client.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/carry_over.h"
#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/socket_leftovers.h"
#include "llvm_mode/runtime/socket_tasks.h"
#include "protocol/channel.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

/* The most that UDP carries. */
#define DATAGRAM_MAX_BYTES 65507u

/* In one run. Later messages are not sent. */
#define CONNECTIONS_MAX 256

extern void __lsan_do_leak_check(void) __attribute__((weak));
extern int __llvm_profile_write_file(void) __attribute__((weak));

static struct {
    _Atomic enum { STARTING_UP, SERVING_FORKS, RUNNING } phase;
    struct listener listener;

    int output; /* for replies, or -1 */
    struct stat output_status;

    struct byte_span rest;    /* the messages to come */
    struct byte_span message; /* what is left of the current one */
    int door;                 /* the listener's other end */
    int connection;           /* or -1 */
    unsigned connections;
    bool is_knocking;
    bool has_said_all;
} client;

static bool is_output(int fd)
{
    struct stat status = { 0 };
    return sys_call(SYS_fstat, fd, &status) == 0 && status.st_ino == client.output_status.st_ino &&
           status.st_dev == client.output_status.st_dev;
}

/* Servers like to close standard output, or all else. One of the two usually survives. */
void client_install(void)
{
    input_insist_on_real_threads(true); /* if the start-up is part of a run */
    leftovers_install();
    client.output = -1;
    sys_call(SYS_newfstatat, AT_FDCWD, "/dev/null", &client.output_status, 0);
    if (is_output(STDOUT_FILENO))
        return;
    sys_call(SYS_fstat, STDOUT_FILENO, &client.output_status);
    int lowest = sys_number_in(getenv(CHANNEL_VARIABLE));
    client.output = sys_move_descriptor((int)sys_call(SYS_dup, STDOUT_FILENO),
                                        lowest >= 0 ? lowest : PRIVATE_FD_END - PRIVATE_FD_COUNT);
}

void client_hear(const void *bytes, size_t size)
{
    if (client.output >= 0 && client_has_begun())
        sys_call(SYS_write, client.output, bytes, size);
}

bool client_has_begun(void)
{
    return client.phase == RUNNING;
}

bool client_is_due(struct watched watched)
{
    if (client.phase != STARTING_UP)
        return client.phase == RUNNING && input_is_own_process();
    if (!listener_is_among(watched))
        return false;
    if (!input_is_own_process())
        input_fail("the program waits for clients in a child process");
    return true;
}

/* The kernel would drop the status of a child that has crashed. */
static void keep_childrens_ends(void)
{
    struct sigaction action;
    sigaction(SIGCHLD, NULL, &action);
    if (action.sa_handler == SIG_IGN)
        action.sa_handler = SIG_DFL;
    action.sa_flags &= ~SA_NOCLDWAIT;
    sigaction(SIGCHLD, &action, NULL);
}

static void begin_run(void)
{
    client.listener.has_threads = has_several_threads((int)sys_call(SYS_getpid));
    input_insist_on_real_threads(client.listener.has_threads);

    /* Threads that run beside us would lose their messages. They come with a start-up per run. */
    if (!client.listener.has_threads)
        leftovers_settle();
    client.rest =
        input_begin_run(client.listener.description, (uintptr_t)__builtin_frame_address(0));
    leftovers_discard();
    client.door = listener_renew(&client.listener);
    client.connection = -1;
    client.phase = RUNNING;
}

static void begin(struct watched watched)
{
    client.phase = SERVING_FORKS;
    listener_choose(&client.listener, watched);
    if (client.output >= 0 && !is_output(client.output))
        client.output = is_output(STDOUT_FILENO) ? STDOUT_FILENO : -1;
    fflush_unlocked(stdout);
    keep_childrens_ends();

    /* A server that has changed its user may no longer read its own files in /proc. */
    sys_call(SYS_prctl, PR_SET_DUMPABLE, 1);

    if (client.listener.has_threads && input_can_carry_threads())
        carry_threads_over(begin_run);
    else
        begin_run();
}

/* Not by exit: the program's handlers and destructors do not expect it in the middle of a wait. */
static _Noreturn void end_run(void)
{
    for (int status; sys_call(SYS_wait4, -1, &status, WNOHANG, NULL) > 0;)
        tasks_share_crash(status);
    fflush_unlocked(stdout);
    if (__llvm_profile_write_file)
        __llvm_profile_write_file();
    if (__lsan_do_leak_check)
        __lsan_do_leak_check();
    _exit(0);
}

static long send_to(int fd, const void *bytes, size_t size)
{
    return sys_call(SYS_sendto, fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void send_datagram(void)
{
    if (client.rest.size == 0)
        end_run();
    struct byte_span message = message_take(&client.rest, message_separator(INPUT_SOCKET));
    send_to(client.door, message.bytes, MIN(message.size, DATAGRAM_MAX_BYTES));
}

static void knock(void)
{
    bool has_reason = client.connections == 0 || client.rest.size > 0;
    if (client.is_knocking || !has_reason || client.connections++ == CONNECTIONS_MAX)
        end_run();
    client.is_knocking = true;
    send_to(client.door, "", 1);
}

int client_connect(const struct emulated_socket *listener, int flags)
{
    struct emulated_socket model = { .domain = listener->domain,
                                     .type = listener->type,
                                     .address = socket_reached_address(listener),
                                     .is_bound = true,
                                     .is_connected = true };
    if (!input_is_own_process())
        input_fail("the program waits for clients in a child process");
    int fd = socket_create(&model, listener->type | flags, &client.connection);
    client.is_knocking = fd < 0;
    return fd;
}

/* Takes what has come by a way that we do not replace, as from a program that the server has
 * started, or notices that the server has hung up. False if there is neither. */
static bool listen_to_server(void)
{
    char reply[4096];
    long size = sys_call(SYS_recvfrom, client.connection, reply, sizeof reply, MSG_DONTWAIT);
    if (size > 0) {
        client_hear(reply, (size_t)size);
    } else if (size != -EAGAIN) {
        sys_call(SYS_close, client.connection);
        client.connection = -1;
        client.message.size = 0;
    }
    return size != -EAGAIN;
}

static void talk(void)
{
    while (client.message.size == 0 && client.rest.size > 0)
        client.message = message_take(&client.rest, message_separator(INPUT_SOCKET));
    if (client.message.size > 0) {
        /* If an idle server has no room for more, it is not going to read it. */
        long sent = send_to(client.connection, client.message.bytes, client.message.size);
        size_t done = sent > 0 ? (size_t)sent : client.message.size;
        client.message.bytes += done;
        client.message.size -= done;
    } else if (!client.has_said_all) {
        client.has_said_all = true;
        sys_call(SYS_shutdown, client.connection, SHUT_WR);
    } else {
        end_run();
    }
}

void client_step(struct watched watched)
{
    if (client.phase == STARTING_UP)
        begin(watched);
    if (!tasks_are_alone())
        keep_childrens_ends();
    if (client.listener.socket.type == SOCK_DGRAM)
        send_datagram();
    else if (client.connection < 0)
        knock();
    else if (!listen_to_server())
        talk();
}
