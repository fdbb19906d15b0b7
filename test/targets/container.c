/* Usage: container COMMAND...
 *
 * Runs the command as Docker's and Podman's default seccomp profiles would, as far as personality
 * goes: it may be asked, or set to 32 bits or an old uname, and to nothing else. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))

int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_personality, 0, 4),
        LOAD(args),
        BPF_JUMP(BPF_JMP | BPF_JEQ, 0xffffffff, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JSET, ~(unsigned)(PER_LINUX32 | UNAME26), 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = { sizeof rules / sizeof *rules, rules };
    if (argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execvp(argv[1], argv + 1);
    perror("container");
    return 127;
}
