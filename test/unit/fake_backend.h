/* A back end whose program is a function of the test, so that it needs no process or file:
 *
 *     struct target_config config = { .backend = fake_backend(program) };
 *
 * Its kind is fork and every run is fresh. Results pass through the same code as a real program's,
 * and repeat exactly: a run lasts a microsecond, and one more for each unit of work. */
#ifndef MOBFUZZ_TEST_UNIT_FAKE_BACKEND_H
#define MOBFUZZ_TEST_UNIT_FAKE_BACKEND_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "executor/target_config.h"

struct fake_run {
    const uint8_t *input;
    size_t size;

    /* The back end's own. */
    struct channel *channel;
    struct record *record;
    jmp_buf end;
};

typedef void fake_program(struct fake_run *run);

/* The result lasts for good. Several programs may run side by side. */
const struct backend *fake_backend(fake_program *program);

/* Counts a hit and one unit of work. The maps grow to hold any edge or site that is used. */
void fake_edge(struct fake_run *run, uint32_t index);

/* An instrumented memcmp, but true if the operands are equal. */
bool fake_compare(struct fake_run *run, uint32_t site, const void *a, const void *b, size_t size);

/* Says that the stack is this deep in that function. */
void fake_stack(struct fake_run *run, uint32_t function, uint64_t bytes);

/* End the run, with SIGSEGV or at the batch's timeout. */
_Noreturn void fake_crash(struct fake_run *run);
_Noreturn void fake_hang(struct fake_run *run);

#endif
