/* The fuzzer that started this process: MobFuzz, or one that speaks AFL's protocol. */
#ifndef MOBFUZZ_RUNTIME_PARENT_H
#define MOBFUZZ_RUNTIME_PARENT_H

#include <stdbool.h>
#include <stdint.h>

#include "llvm_mode/runtime/layout.h"
#include "protocol/maps.h"

struct parent {
    /* Becomes the fork server, if the parent wants one. Returns in each process that is to run
     * the program. */
    void (*serve)(uintptr_t stack_top);

    /* Makes the first input of an __AFL_LOOP current, dropping what was counted before it. */
    void (*enter_loop)(uintptr_t stack_top);

    /* Ends an input of the loop. Returns true with the next one, which it fetches only if
     * wants_more. After false, nothing more is counted. */
    bool (*continue_loop)(bool wants_more, uintptr_t stack_top);

    /* The part of the maps that is in use. */
    struct maps (*maps)(void);
};

/* Each maps its parent's memory and fills in the layout, or returns NULL if that kind of parent
 * is not there. */
const struct parent *mobfuzz_parent_attach(struct layout *layout);
const struct parent *afl_parent_attach(struct layout *layout);

/* Takes the time since then, on the monotonic clock, out of the current run's. */
void mobfuzz_parent_excuse_since(uint64_t since_ns);

#endif
