#include "llvm_mode/runtime/input_guards.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "llvm_mode/runtime/input.h"
#include "protocol/syscall.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))

/* Takes the next step only if what was loaded is the value. */
#define IF(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1)

static void install_filter(struct sock_filter *steps, size_t count)
{
    struct sock_fprog filter = { (unsigned short)count, steps };
    sys_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    if (sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) < 0)
        input_fail("this system refuses seccomp, which keeps the program off the network");
}

void guard_network(bool allows_netlink)
{
    /* clang-format off */
    struct sock_filter steps[] = {
        LOAD(nr),
        IF(SYS_io_uring_setup), FAIL(ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 1, 0), ALLOW,
        LOAD(args[0]),
        IF(allows_netlink ? AF_NETLINK : AF_UNSPEC), ALLOW,
        FAIL(EACCES),
    };
    /* clang-format on */
    install_filter(steps, COUNT_OF(steps));
}

/* Landlock leaves a file's mode, owner, times and attributes open, and before Linux 6.2 its length.
 * Most of these calls seem to succeed, so that a program which copies them goes on. */
static void guard_attributes(void)
{
    /* clang-format off */
    struct sock_filter steps[] = {
        LOAD(nr),
#ifdef __x86_64__
        IF(SYS_chmod), FAIL(0), IF(SYS_chown), FAIL(0), IF(SYS_lchown), FAIL(0),
        IF(SYS_utime), FAIL(0), IF(SYS_utimes), FAIL(0), IF(SYS_futimesat), FAIL(0),
#endif
        IF(SYS_fchmod), FAIL(0), IF(SYS_fchmodat), FAIL(0), IF(SYS_fchmodat2), FAIL(0),
        IF(SYS_fchown), FAIL(0), IF(SYS_fchownat), FAIL(0), IF(SYS_utimensat), FAIL(0),
        IF(SYS_setxattr), FAIL(0), IF(SYS_lsetxattr), FAIL(0), IF(SYS_fsetxattr), FAIL(0),
        IF(SYS_removexattr), FAIL(0), IF(SYS_lremovexattr), FAIL(0), IF(SYS_fremovexattr), FAIL(0),
        IF(SYS_truncate), FAIL(EACCES),
        ALLOW,
    };
    /* clang-format on */
    install_filter(steps, COUNT_OF(steps));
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
