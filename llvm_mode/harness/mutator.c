#include "llvm_mode/harness/mutator.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/harness/feed.h"
#include "llvm_mode/runtime/harness.h"
#include "protocol/harness_mutator.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
    __attribute__((weak));
size_t LLVMFuzzerCustomCrossOver(const uint8_t *one, size_t one_size, const uint8_t *other,
                                 size_t other_size, uint8_t *child, size_t max_size, unsigned seed)
    __attribute__((weak));
void __msan_unpoison_param(size_t count) __attribute__((weak));

static int socket_fd = -1;

uint32_t __mobfuzz_harness_mutators(void)
{
    return (LLVMFuzzerCustomMutator ? MESSAGE_MUTATE : 0) |
           (LLVMFuzzerCustomCrossOver ? MESSAGE_CROSS_OVER : 0);
}

/* Exit handlers and leak checks belong to the processes that run inputs. */
static void end_unless(bool is_connected)
{
    if (!is_connected) {
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
}

__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
    static bool has_warned;
    if (socket_fd < 0 && !has_warned)
        fputs("WARNING: LLVMFuzzerMutate changes nothing outside a custom mutator\n", stderr);
    has_warned = true;
    max_size = MIN(max_size, INPUT_MAX_BYTES);
    if (socket_fd < 0 || max_size == 0)
        return size;

    struct mutator_message message = { .kind = MESSAGE_MUTATE,
                                       .size = (uint32_t)MIN(size, max_size),
                                       .max_size = (uint32_t)max_size };
    end_unless(mutator_send(socket_fd, message, data, NULL) &&
               mutator_receive(socket_fd, &message, sizeof message) &&
               mutator_receive(socket_fd, data, message.size));
    return message.size;
}

void mutator_serve(void)
{
    socket_fd = sys_number_in(getenv(MUTATOR_VARIABLE));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    uint8_t *one = allocate(INPUT_MAX_BYTES, 1);
    uint8_t *other = allocate(INPUT_MAX_BYTES, 1);
    uint8_t *child = allocate(INPUT_MAX_BYTES, 1);
    for (;;) {
        struct mutator_message asked;
        end_unless(mutator_receive(socket_fd, &asked, sizeof asked) &&
                   mutator_receive(socket_fd, one, asked.size) &&
                   mutator_receive(socket_fd, other, asked.other_size));
        if (__msan_unpoison_param)
            __msan_unpoison_param(7);
        bool crosses = asked.kind == MESSAGE_CROSS_OVER;
        size_t size = crosses
                          ? LLVMFuzzerCustomCrossOver(one, asked.size, other, asked.other_size,
                                                      child, asked.max_size, asked.seed)
                          : LLVMFuzzerCustomMutator(one, asked.size, asked.max_size, asked.seed);
        struct mutator_message answer = { .kind = MESSAGE_ANSWER,
                                          .size = (uint32_t)MIN(size, asked.max_size) };
        end_unless(mutator_send(socket_fd, answer, crosses ? child : one, NULL));
    }
}
