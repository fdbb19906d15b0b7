#include "llvm_mode/runtime/socket_epoll.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/patch.h"
#include "llvm_mode/runtime/socket_table.h"
#include "protocol/syscall.h"

#define MEMBERS_MAX 4096u

/* In place of a member's descriptor: the row stands for the set itself. */
#define THE_SET (-1)

/* In place of a set's: the row is not in use. */
#define NO_SET (-1)

struct member {
    int set;
    int fd;
    struct epoll_event event;
};

static struct member *members;
static atomic_uint count;
static bool is_settled;

static void forget(int set, int fd)
{
    for (struct member *member = members; member < members + count; member++)
        if (member->set == set && (fd == THE_SET || member->fd == fd))
            member->set = NO_SET;
}

static void note(struct member member)
{
    unsigned index = count++;
    if (index >= MEMBERS_MAX)
        input_fail("the program changes epoll sets over %u times as it starts", MEMBERS_MAX);
    members[index] = member;
}

static int on_epoll_create1(int flags)
{
    int set = (int)sys_call(SYS_epoll_create1, flags);
    if (set >= 0 && !is_settled) {
        forget(set, THE_SET);
        note((struct member){ .set = set, .fd = THE_SET });
    }
    return (int)as_libc(set);
}

static int on_epoll_create(int size)
{
    return size > 0 ? on_epoll_create1(0) : (int)as_libc(-EINVAL);
}

static int on_epoll_ctl(int set, int operation, int fd, struct epoll_event *event)
{
    long failure = sys_call(SYS_epoll_ctl, set, operation, fd, event);
    if (!failure && !is_settled) {
        forget(set, fd);
        if (operation != EPOLL_CTL_DEL)
            note((struct member){ set, fd, *event });
    }
    return (int)as_libc(failure);
}

void epoll_sets_install(void)
{
    static const struct replacement list[] = {
        { "epoll_create", on_epoll_create },
        { "epoll_create1", on_epoll_create1 },
        { "epoll_ctl", on_epoll_ctl },
    };
    members = sys_map(MEMBERS_MAX * sizeof *members, MAP_PRIVATE);
    if (!members)
        input_fail("there is no memory for the sockets");
    patch_libc(list, COUNT_OF(list));
}

/* Closing a descriptor takes it out of its sets, unseen by us. So ask the kernel. */
static bool is_member(const struct member *member)
{
    struct epoll_event none = { 0 };
    long answer = sys_call(SYS_epoll_ctl, member->set, EPOLL_CTL_ADD, member->fd, &none);
    if (answer == 0)
        sys_call(SYS_epoll_ctl, member->set, EPOLL_CTL_DEL, member->fd, NULL);
    return answer == -EEXIST;
}

static bool is_set(int fd)
{
    long stranger = sys_call(SYS_eventfd2, 0, 0);
    long answer = sys_call(SYS_epoll_ctl, fd, EPOLL_CTL_DEL, stranger, NULL);
    sys_call(SYS_close, stranger);
    return answer == -ENOENT;
}

bool epoll_sets_watch(int set, int fd)
{
    for (const struct member *member = members; member < members + count; member++)
        if (member->set == set && member->fd != THE_SET && is_member(member) &&
            (member->fd == fd || epoll_sets_watch(member->fd, fd)))
            return true;
    return false;
}

void epoll_sets_settle(void)
{
    is_settled = true;
    unsigned kept = 0;
    for (const struct member *member = members; member < members + count; member++)
        if (member->fd == THE_SET ? is_set(member->set) : is_member(member))
            members[kept++] = *member;
    count = kept;
}

void epoll_sets_replace(void)
{
    for (const struct member *member = members; member < members + count; member++) {
        if (member->fd != THE_SET)
            continue;
        long fresh = sys_call(SYS_epoll_create1, 0);
        bool closes_on_exec = sys_call(SYS_fcntl, member->set, F_GETFD) & FD_CLOEXEC;
        sys_call(SYS_dup3, fresh, member->set, closes_on_exec ? O_CLOEXEC : 0);
        sys_call(SYS_close, fresh);
    }
}

void epoll_sets_fill(void)
{
    for (const struct member *member = members; member < members + count; member++)
        if (member->fd != THE_SET)
            sys_call(SYS_epoll_ctl, member->set, EPOLL_CTL_ADD, member->fd, &member->event);
}
