/* The one runtime that serves a process, as its other copies see it.
 *
 * Each instrumented executable and library has a copy of the runtime, marked by an ELF note. The
 * first in load order is elected: it owns the maps and the fork server. Entry points that keep
 * state reach it through process_runtime(). */
#ifndef MOBFUZZ_RUNTIME_ELECTION_H
#define MOBFUZZ_RUNTIME_ELECTION_H

#include <stdint.h>

#include "protocol/instrumentation.h"
#include "protocol/selection.h"

struct runtime {
    /* Points the chunk at its counters. Without a fuzzer it leaves the chunk as it is. */
    void (*register_chunk)(struct chunk *chunk);

    /* stack_visit of the elected copy. */
    void (*visit_stack)(uintptr_t stack_pointer, uint32_t function);

    /* __AFL_INIT and __AFL_LOOP. stack_top is where the caller's depth counts from. */
    void (*start_deferred)(uintptr_t stack_top);
    int (*next_iteration)(unsigned limit, uintptr_t stack_top);

    /* MOBFUZZ_MAXIMIZE */
    void (*maximize)(const char *name, double value);

    /* __AFL_COVERAGE_OFF and its kin */
    void (*select)(enum selection_change change);
};

/* Never NULL. The first call in each copy walks the loaded objects; later ones are a load. */
const struct runtime *process_runtime(void);

/* This copy's entry points. Its ELF note leads here. */
extern const struct runtime own_runtime;

/* If this copy is in a library, keeps dlclose from unloading it. */
void election_pin_own_copy(void);

#endif
