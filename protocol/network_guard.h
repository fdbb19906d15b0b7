/* Keeps a program whose input is a socket's or its arguments off the network. The fuzzer does this
 * before it starts the program, which may be a script, and the runtime for when there is no fuzzer.
 */
#ifndef MOBFUZZ_PROTOCOL_NETWORK_GUARD_H
#define MOBFUZZ_PROTOCOL_NETWORK_GUARD_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>

#include "protocol/input_kind.h"

/* From now on this process, and all that it starts, can make no socket but pairs. A server keeps
 * netlink to list the interfaces, but not the right to change them. False if the kernel refuses. */
bool network_guard(enum input_kind kind);

/* Steps of a seccomp filter. FILTER_IF takes the next only if what was loaded is the value. */
#define FILTER_LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define FILTER_IF(value)   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1)
#define FILTER_ALLOW       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define FILTER_GIVE(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))

/* Binds every thread. */
bool guard_by_filter(struct sock_filter *steps, size_t count);

#endif
