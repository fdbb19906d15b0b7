/* How the fuzzer calls a harness's LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver.
 *
 * It starts the harness once more, with a stream socket, and that process runs no inputs. A message
 * is a header, `size` bytes and then `other_size` bytes. One that asks for mutants gets `count` of
 * them, since a hand-off costs more than a mutation: each as a 32-bit size and its bytes. */
#ifndef MOBFUZZ_PROTOCOL_HARNESS_MUTATOR_H
#define MOBFUZZ_PROTOCOL_HARNESS_MUTATOR_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#include "protocol/syscall.h"

/* Names the socket's descriptor. */
#define MUTATOR_VARIABLE "__MOBFUZZ_MUTATOR_FD"

/* What a harness has. */
enum { HARNESS_MUTATES = 1, HARNESS_CROSSES = 2, HARNESS_USES_OPERATORS = 4 };

enum mutator_message_kind {
    MESSAGE_MUTANTS, /* of the first bytes; the others are for crossing over, and may be none */

    /* For LLVMFuzzerMutate: an array of struct token or struct operand_pair, in place of the last.
     */
    MESSAGE_USER_TOKENS,
    MESSAGE_CONSTANTS,
    MESSAGE_LEARNED_TOKENS,
    MESSAGE_COMPARISONS,
    MESSAGE_KIND_COUNT
};

/* No size is above INPUT_MAX_BYTES. */
struct mutator_message {
    uint32_t kind;
    uint32_t size;
    uint32_t other_size;
    uint32_t max_size; /* of a mutant */
    uint32_t count;
    uint32_t seed;
};

/* This bypasses libc, as MSan would object to bytes that a mutator has left unset. */
static inline bool mutator_send(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        long count =
            sys_call(SYS_sendto, fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && count != -EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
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
