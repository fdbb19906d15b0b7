#include "llvm_mode/harness/mutator.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "config.h"
#include "llvm_mode/harness/feed.h"
#include "llvm_mode/harness/operators.h"
#include "llvm_mode/runtime/harness.h"

/* Of the mutants, if the harness has both functions. */
#define CROSS_OVER_PERCENT 25

/* How often a mutant is mutated once more. */
#define AGAIN_PERCENT 30

/* Mutants are sent together, unless they come to this much, or take this long. */
#define HELD_MAX_BYTES (64u << 10)
#define HELD_MAX_MS    100

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
    __attribute__((weak));
size_t LLVMFuzzerCustomCrossOver(const uint8_t *one, size_t one_size, const uint8_t *other,
                                 size_t other_size, uint8_t *child, size_t max_size, unsigned seed)
    __attribute__((weak));
void __msan_unpoison_param(size_t count) __attribute__((weak));

struct server {
    int fd;
    uint8_t *bytes[MESSAGE_KIND_COUNT]; /* of the last message of each kind */
    uint8_t *other;
    uint8_t *mutant;
    uint8_t *held;
};

uint32_t __mobfuzz_harness_mutators(void)
{
    uint32_t kinds = (LLVMFuzzerCustomMutator ? HARNESS_MUTATES : 0) |
                     (LLVMFuzzerCustomCrossOver ? HARNESS_CROSSES : 0);
    return kinds && __mobfuzz_operators_hear ? kinds | HARNESS_USES_OPERATORS : kinds;
}

/* Exit handlers and leak checks belong to the processes that run inputs. */
static void end_unless(bool is_connected)
{
    if (!is_connected) {
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
}

/* MSan would judge the arguments of the next call by those of the last instrumented one. */
static unsigned prepare_call(struct rng *rng)
{
    if (__msan_unpoison_param)
        __msan_unpoison_param(7);
    return (unsigned)rng_next(rng);
}

/* Returns its size, which is 0 if the harness has made none. */
static size_t make_mutant(const struct server *server, const struct mutator_message *asked,
                          struct rng *rng)
{
    const uint8_t *parent = server->bytes[MESSAGE_MUTANTS];
    bool crosses = LLVMFuzzerCustomCrossOver && asked->other_size > 0 &&
                   (!LLVMFuzzerCustomMutator || rng_chance(rng, CROSS_OVER_PERCENT));
    size_t size = asked->size;
    if (crosses)
        size = LLVMFuzzerCustomCrossOver(parent, size, server->other, asked->other_size,
                                         server->mutant, asked->max_size, prepare_call(rng));
    else
        memcpy(server->mutant, parent, size);
    if (!LLVMFuzzerCustomMutator)
        return crosses ? MIN(size, asked->max_size) : 0;

    for (bool must = !crosses; size > 0 && (must || rng_chance(rng, AGAIN_PERCENT)); must = false)
        size = LLVMFuzzerCustomMutator(server->mutant, MIN(size, asked->max_size), asked->max_size,
                                       prepare_call(rng));
    return MIN(size, asked->max_size);
}

static void send_mutants(const struct server *server, const struct mutator_message *asked)
{
    struct rng rng = rng_from_seed(asked->seed);
    size_t held = 0;
    uint64_t sent_ms = clock_now_ms();
    for (uint32_t left = asked->count; left-- > 0;) {
        uint32_t size = (uint32_t)make_mutant(server, asked, &rng);
        memcpy(server->held + held, &size, sizeof size);
        memcpy(server->held + held + sizeof size, server->mutant, size);
        held += sizeof size + size;
        if (left > 0 && held < HELD_MAX_BYTES && clock_now_ms() - sent_ms < HELD_MAX_MS)
            continue;
        end_unless(mutator_send(server->fd, server->held, held));
        held = 0;
        sent_ms = clock_now_ms();
    }
}

void mutator_serve(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct server server = { .fd = sys_number_in(getenv(MUTATOR_VARIABLE)),
                             .other = allocate(INPUT_MAX_BYTES, 1),
                             .mutant = allocate(INPUT_MAX_BYTES, 1),
                             .held =
                                 allocate(HELD_MAX_BYTES + sizeof(uint32_t) + INPUT_MAX_BYTES, 1) };
    for (unsigned kind = 0; kind < MESSAGE_KIND_COUNT; kind++)
        server.bytes[kind] = allocate(INPUT_MAX_BYTES, 1);
    for (;;) {
        struct mutator_message message;
        end_unless(mutator_receive(server.fd, &message, sizeof message) &&
                   mutator_receive(server.fd, server.bytes[message.kind], message.size) &&
                   mutator_receive(server.fd, server.other, message.other_size));
        if (__mobfuzz_operators_hear)
            __mobfuzz_operators_hear(&message, server.bytes[message.kind]);
        if (message.kind == MESSAGE_MUTANTS)
            send_mutants(&server, &message);
    }
}
