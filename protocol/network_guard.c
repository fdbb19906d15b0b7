#include "protocol/network_guard.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "protocol/syscall.h"

bool guard_by_filter(struct sock_filter *steps, size_t count)
{
    struct sock_fprog filter = { (unsigned short)count, steps };
    sys_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    return sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                    SECCOMP_FILTER_FLAG_SPEC_ALLOW | SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0;
}

/* Under no_new_privs, not even root gets it back by starting a program. */
static bool drop_network_rights(void)
{
    struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
    struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3] = { 0 };
    sys_call(SYS_capget, &header, rights);
    if (!(rights[0].permitted & 1u << CAP_NET_ADMIN))
        return true;
    rights[0].effective &= ~(1u << CAP_NET_ADMIN);
    rights[0].permitted &= ~(1u << CAP_NET_ADMIN);
    return sys_call(SYS_capset, &header, rights) == 0;
}

bool network_guard(enum input_kind kind)
{
    /* clang-format off */
    struct sock_filter steps[] = {
        FILTER_LOAD(nr),
        FILTER_IF(SYS_io_uring_setup), FILTER_GIVE(ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 1, 0), FILTER_ALLOW,
        FILTER_LOAD(args[0]),
        FILTER_IF(kind == INPUT_SOCKET ? AF_NETLINK : AF_UNSPEC), FILTER_ALLOW,
        FILTER_GIVE(EACCES),
    };
    /* clang-format on */
    return guard_by_filter(steps, sizeof steps / sizeof *steps) && drop_network_rights();
}
