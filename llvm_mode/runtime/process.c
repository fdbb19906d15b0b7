/* The life of an instrumented process: attach to the fuzzer when the first chunk registers, serve
 * from just before main or from __AFL_INIT, and count the turns of __AFL_LOOP. */
#include <signal.h>
#include <stdlib.h>

#include "llvm_mode/runtime/declared.h"
#include "llvm_mode/runtime/election.h"
#include "llvm_mode/runtime/entry.h"
#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/input_kinds.h"
#include "llvm_mode/runtime/leaks.h"
#include "llvm_mode/runtime/parent.h"
#include "llvm_mode/runtime/stack.h"
#include "protocol/afl.h"

static struct {
    bool has_looked_for_parent;
    const struct parent *parent; /* NULL when the program runs by itself */
    struct layout layout;
    bool starts_at_input; /* its kind of input says where, as at the first wait for a client */
    bool has_started;
    unsigned iterations;
    bool has_left_loop;
} process;

static void start(uintptr_t stack_top);

static const struct parent *find_parent(void)
{
    if (process.has_looked_for_parent)
        return process.parent;
    process.has_looked_for_parent = true;
    process.starts_at_input = input_kinds_install(start);
    process.parent = mobfuzz_parent_attach(&process.layout);
    if (process.starts_at_input)
        input_claim_process();
    if (!process.parent)
        process.parent = afl_parent_attach(&process.layout);
    if (process.parent)
        __afl_area_ptr = process.layout.edges;
    return process.parent;
}

static void register_chunk(struct chunk *chunk)
{
    if (find_parent())
        layout_place(&process.layout, chunk);
}

extern void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

/* A sanitizer ends its report with abort, which a program's own handler could turn into an exit. */
static void let_abort_kill(void)
{
    signal(SIGABRT, SIG_DFL);
}

static void start(uintptr_t stack_top)
{
    if (process.has_started || !find_parent())
        return;
    process.has_started = true;
    election_pin_own_copy();
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(let_abort_kill);
    process.parent->serve(stack_top);
}

static void start_unless_input_does(uintptr_t stack_top)
{
    if (find_parent() && !process.starts_at_input)
        start(stack_top);
}

static int next_iteration(unsigned limit, uintptr_t stack_top)
{
    if (process.has_left_loop)
        return false;
    if (process.iterations++ == 0) {
        start(stack_top);
        if (process.parent) {
            leaks_start_watching();
            process.parent->enter_loop(stack_top);
        }
        return true;
    }
    leaks_end_input();
    bool wants_more = process.iterations <= limit;
    process.has_left_loop =
        !process.parent || !process.parent->continue_loop(wants_more, stack_top);
    return !process.has_left_loop;
}

static void select_coverage(enum selection_change change)
{
    if (!find_parent() || process.has_left_loop)
        return;
    struct maps maps = process.parent->maps();
    selection_change(&maps, change);
}

__attribute__((used)) const struct runtime own_runtime = {
    .register_chunk = register_chunk,
    .visit_stack = stack_visit,
    .start_deferred = start_unless_input_does,
    .next_iteration = next_iteration,
    .maximize = declared_maximize,
    .select = select_coverage,
};
