#include "llvm_mode/runtime/input_guards.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "llvm_mode/runtime/input.h"
#include "protocol/network_guard.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

#define SEEMS_DONE(call) FILTER_IF(SYS_##call), FILTER_GIVE(0)

void guard_network(enum input_kind kind)
{
    if (!network_guard(kind))
        input_fail("this system refuses seccomp, which keeps the program off the network");
}

/* Landlock leaves a file's mode, owner, times and attributes open, and before Linux 6.2 its length.
 * Most of these calls seem to succeed, so that a program which copies them goes on. */
static void guard_attributes(void)
{
    /* clang-format off */
    struct sock_filter steps[] = {
        FILTER_LOAD(nr),
#ifdef __x86_64__
        SEEMS_DONE(chmod), SEEMS_DONE(chown), SEEMS_DONE(lchown),
        SEEMS_DONE(utime), SEEMS_DONE(utimes), SEEMS_DONE(futimesat),
#endif
        SEEMS_DONE(fchmod), SEEMS_DONE(fchmodat), SEEMS_DONE(fchmodat2),
        SEEMS_DONE(fchown), SEEMS_DONE(fchownat), SEEMS_DONE(utimensat),
        SEEMS_DONE(setxattr), SEEMS_DONE(lsetxattr), SEEMS_DONE(fsetxattr),
        SEEMS_DONE(removexattr), SEEMS_DONE(lremovexattr), SEEMS_DONE(fremovexattr),
        FILTER_IF(SYS_truncate), FILTER_GIVE(EACCES),
        FILTER_ALLOW,
    };
    /* clang-format on */
    if (!guard_by_filter(steps, COUNT_OF(steps)))
        input_fail("this system refuses seccomp, which keeps the program from changing files");
}

/* Landlock's interface, which the oldest headers that we build with lack. */
enum {
    ASK_VERSION = 1,
    RULE_PATH_BENEATH = 1,
    RIGHT_WRITE = 1 << 1,
    RIGHTS_REMOVE_AND_MAKE = 0x1ff << 4,
    RIGHTS_MAKE_DEVICES = 1 << 6 | 1 << 11,
    RIGHT_MOVE = 1 << 13,         /* from version 2 */
    RIGHT_TRUNCATE = 1 << 14,     /* 3 */
    RIGHT_DEVICE_IOCTL = 1 << 15, /* 5 */
    SCOPE_SIGNALS = 1 << 1,       /* 6 */
};

struct ruleset {
    uint64_t file_rights;
    uint64_t network_rights;
    uint64_t scopes;
};

struct __attribute__((packed)) path_rule {
    uint64_t rights;
    int32_t fd;
};

static bool allow_path(long ruleset, const char *path, uint64_t rights)
{
    struct path_rule rule = { rights, (int32_t)sys_call(SYS_openat, AT_FDCWD, path, O_PATH) };
    long failure = sys_call(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0);
    sys_call(SYS_close, rule.fd);
    return !failure;
}

static void allow_folder(long ruleset, const char *name, size_t length, uint64_t rights)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length, name);
    if (length > 0 && !allow_path(ruleset, path, rights & ~(uint64_t)RIGHTS_MAKE_DEVICES))
        input_fail("%s is to be writable, but is no folder", path);
}

void guard_files(const char *scratch, const char *others)
{
    if (has_several_threads((int)sys_call(SYS_getpid)))
        input_fail("a library has started a thread too early to be kept from your files; build it "
                   "with afl-clang-fast too, or tell it to start none");
    long version = sys_call(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    struct ruleset guarded = {
        .file_rights = RIGHT_WRITE | RIGHTS_REMOVE_AND_MAKE | (version >= 2 ? RIGHT_MOVE : 0) |
                       (version >= 3 ? RIGHT_TRUNCATE : 0) |
                       (version >= 5 ? RIGHT_DEVICE_IOCTL : 0),
        .scopes = version >= 6 ? SCOPE_SIGNALS : 0,
    };
    long ruleset = sys_call(SYS_landlock_create_ruleset, &guarded, sizeof guarded, 0);
    if (ruleset < 0)
        input_fail("fuzzed arguments could overwrite your files, since this system lacks Landlock "
                   "(Linux 5.13, with landlock in its lsm= list)");
    allow_path(ruleset, "/dev/null", guarded.file_rights & (RIGHT_WRITE | RIGHT_DEVICE_IOCTL));
    allow_folder(ruleset, scratch, strlen(scratch), guarded.file_rights);
    for (size_t length; others && *others; others += length + (others[length] == ':')) {
        length = strcspn(others, ":");
        allow_folder(ruleset, others, length, guarded.file_rights);
    }
    guard_attributes();
    if (sys_call(SYS_landlock_restrict_self, ruleset, 0) < 0)
        input_fail("fuzzed arguments could overwrite your files, since Landlock was refused");
    sys_call(SYS_close, ruleset);
}
