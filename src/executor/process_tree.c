#include "executor/process_tree.h"

#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "config.h"
#include "protocol/channel.h"
#include "protocol/syscall.h"

/* Searches for a target's last processes, about two seconds in all. One that outlasts them is stuck
 * in the kernel. */
#define TREE_MAX_SEARCHES 64u

#define PROC_FILE_MAX_BYTES (4u << 20)

struct member {
    pid_t id;
    pid_t parent;
    pid_t session;
    bool has_ended;
    uint64_t started_ticks;
};

struct members {
    struct member *items;
    size_t count;
    size_t capacity;
};

static uint64_t ticks_now(void)
{
    return sys_clock_ns(CLOCK_BOOTTIME) / (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

void process_tree_init(struct process_tree *tree)
{
    *tree = (struct process_tree){ .created_ticks = ticks_now() };
    tree->settled_ticks = tree->created_ticks;
    /* Of a fixed length, so that the target's stack starts at the same place in every campaign. */
    snprintf(tree->mark, sizeof tree->mark, TREE_VARIABLE "=%08x%016" PRIx64, (unsigned)getpid(),
             clock_now_ns());
}

void process_tree_settle(struct process_tree *tree)
{
    tree->settled_ticks = ticks_now() + 1;
}

static char *read_proc_file(pid_t id, const char *name, size_t *size)
{
    char path[64];
    struct error ignored;
    snprintf(path, sizeof path, "/proc/%d/%s", (int)id, name);
    return (char *)file_read(path, PROC_FILE_MAX_BYTES, size, &ignored);
}

/* The fields are numbered as in proc(5). The second is a name in brackets, which may hold any byte.
 */
static bool read_process(pid_t id, struct member *process)
{
    enum { STATE = 3, PARENT = 4, SESSION = 6, THREADS = 20, STARTED = 22 };
    size_t size;
    char *text = read_proc_file(id, "stat", &size);
    char *rest = text ? memrchr(text, ')', size) : NULL;
    bool is_read = rest && strlen(rest) > strlen(") S ");
    if (is_read) {
        bool is_zombie = rest[2] == 'Z' || rest[2] == 'X';
        uint64_t fields[STARTED + 1] = { 0 };
        rest += strlen(") S");
        for (unsigned number = STATE + 1; number <= STARTED; number++)
            fields[number] = strtoull(rest, &rest, 10);
        *process = (struct member){ .id = id,
                                    .parent = (pid_t)fields[PARENT],
                                    .session = (pid_t)fields[SESSION],
                                    .has_ended = is_zombie && fields[THREADS] <= 1,
                                    .started_ticks = fields[STARTED] };
    }
    free(text);
    return is_read;
}

static bool belongs(const struct process_tree *tree, const struct member *process)
{
    if (process->started_ticks < tree->created_ticks)
        return false;
    if (tree->session && process->session == tree->session)
        return true;
    size_t size;
    char *variables = read_proc_file(process->id, "environ", &size);
    bool is_marked = variables && memmem(variables, size, tree->mark, strlen(tree->mark));
    free(variables);
    return is_marked;
}

/* In some containers it is that of another namespace. */
static bool proc_has_our_ids(void)
{
    char self[16] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* As a container's first process, we inherit the target's orphans. A child that we started
 * ourselves is in our session, or leads one. */
static void reap_if_adopted(const struct member *process)
{
    if (process->has_ended && process->parent == getpid() && process->session != process->id &&
        process->session != getsid(0))
        waitpid(process->id, NULL, WNOHANG);
}

/* Unless its id has gone to another process since the search. */
static bool kill_member(const struct member *member)
{
    struct member now;
    return !member->has_ended && read_process(member->id, &now) &&
           now.started_ticks == member->started_ticks && signal_process(member->id, SIGKILL);
}

static struct members find_members(const struct process_tree *tree)
{
    struct members members = { 0 };
    DIR *processes = proc_has_our_ids() ? opendir("/proc") : NULL;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        struct member process;
        if (id <= 0 || !read_process(id, &process))
            continue;
        reap_if_adopted(&process);
        if (!belongs(tree, &process))
            continue;
        members.items =
            memory_grow(members.items, &members.capacity, members.count + 1, sizeof process);
        members.items[members.count++] = process;
    }
    if (processes)
        closedir(processes);
    return members;
}

static bool has_parent_among(const struct members *members, const struct member *child)
{
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i].id == child->parent)
            return true;
    return false;
}

struct orphan_scan process_tree_kill_orphans(const struct process_tree *tree)
{
    struct orphan_scan scan = { 0 };
    struct members members = find_members(tree);
    for (size_t i = 0; i < members.count; i++) {
        const struct member *member = &members.items[i];
        if (member->id == tree->session || member->started_ticks < tree->settled_ticks)
            continue;
        scan.newcomers++;
        if (has_parent_among(&members, member) || !kill_member(member))
            continue;
        scan.orphans++;
        if (member->parent == getpid())
            waitpid(member->id, NULL, 0);
    }
    free(members.items);
    return scan;
}

void process_tree_kill_all(const struct process_tree *tree)
{
    /* A member may start another while we search, and a killed one takes a moment to end. */
    for (unsigned search = 0; search < TREE_MAX_SEARCHES; search++) {
        struct members members = find_members(tree);
        size_t killed = 0;
        for (size_t i = 0; i < members.count; i++)
            killed += kill_member(&members.items[i]);
        free(members.items);
        if (killed == 0)
            return;
        struct timespec pause = timespec_from_ns(search * NS_PER_MS);
        nanosleep(&pause, NULL);
    }
}
