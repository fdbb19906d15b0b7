/* How the fuzzer calls a harness's LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver.
 *
 * It starts the harness once more, with a stream socket, and that process runs no inputs. Each
 * message is a header, `size` bytes and then `other_size` bytes. Every question gets one ANSWER.
 * While it works on one, the harness may ask its own: that is LLVMFuzzerMutate. */
#ifndef MOBFUZZ_PROTOCOL_HARNESS_MUTATOR_H
#define MOBFUZZ_PROTOCOL_HARNESS_MUTATOR_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#include "protocol/syscall.h"

/* Names the socket's descriptor. */
#define MUTATOR_VARIABLE "__MOBFUZZ_MUTATOR_FD"

/* The first two are also bits, for saying which a harness has. */
enum mutator_message_kind { MESSAGE_MUTATE = 1, MESSAGE_CROSS_OVER = 2, MESSAGE_ANSWER = 4 };

struct mutator_message {
    uint32_t kind;
    uint32_t size;
    uint32_t other_size; /* of a crossover's second parent */
    uint32_t max_size;   /* of the answer */
    uint32_t seed;
};

/* One call, so that the other side wakes once. It bypasses libc, as MSan would object to bytes
 * that a mutator has left unset. */
static inline bool mutator_send(int fd, struct mutator_message message, const uint8_t *bytes,
                                const uint8_t *other)
{
    struct iovec parts[] = { { &message, sizeof message },
                             { (void *)bytes, message.size },
                             { (void *)other, message.other_size } };
    struct msghdr all = { .msg_iov = parts, .msg_iovlen = 3 };
    while (all.msg_iovlen > 0) {
        long sent = sys_call(SYS_sendmsg, fd, &all, MSG_NOSIGNAL);
        if (sent == -EINTR)
            continue;
        if (sent < 0)
            return false;
        for (; all.msg_iovlen > 0 && (size_t)sent >= all.msg_iov->iov_len; all.msg_iovlen--)
            sent -= (long)all.msg_iov++->iov_len;
        if (all.msg_iovlen > 0)
            *all.msg_iov = (struct iovec){ (char *)all.msg_iov->iov_base + sent,
                                           all.msg_iov->iov_len - (size_t)sent };
    }
    return true;
}

static inline bool mutator_receive(int fd, void *room, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(fd, (char *)room + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

#endif
