/* The main stack is known by its extent. Nothing tells us of the others (threads, coroutines,
 * signal stacks), so a sample that is far from every known stack is the base of a new one.
 *
 * Threads share the table without a lock, which a signal handler could not take. A race can lose
 * a sample or begin a second record of one stack; both understate the depth for a moment. */
#include "llvm_mode/runtime/stack.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "config.h"
#include "llvm_mode/runtime/election.h"
#include "llvm_mode/runtime/probes.h"

/* A sample this close to the visited part of a thread's or coroutine's stack belongs to it. More
 * would merge neighbouring coroutines; less would split a stack at frames in libc. */
#define STACK_GAP_BYTES (16u << 10)

/* The most stacks that are followed at once in a run. After that, the oldest are forgotten. */
#define STACK_TABLE_SIZE 64u

struct stack {
    uintptr_t base; /* where depth counts from; 0 if the record is not in use */
    uintptr_t low;  /* the stretch visited in this run */
    uintptr_t high;
};

static struct {
    struct gauges *gauges;
    uintptr_t main_end;
    uintptr_t main_bytes;
    struct stack main;
    struct stack others[STACK_TABLE_SIZE];
    atomic_uint others_begun;
} stacks;

void stack_attach(struct gauges *gauges)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < STACK_MAX_BYTES;
    stacks.main_bytes = is_limited ? limit.rlim_cur : STACK_MAX_BYTES;
    /* The kernel puts these bytes above the first frame. We may be on another thread by now. */
    stacks.main_end = getauxval(AT_RANDOM);
    stacks.gauges = gauges;
}

static bool is_near(const struct stack *stack, uintptr_t address)
{
    return stack->base != 0 && address + STACK_GAP_BYTES >= stack->low &&
           address <= stack->high + STACK_GAP_BYTES;
}

static struct stack *begin_stack(struct stack *stack, uintptr_t base)
{
    *stack = (struct stack){ .base = base, .low = base, .high = base };
    return stack;
}

static struct stack *stack_at(uintptr_t address)
{
    if (stacks.main_end - address <= stacks.main_bytes || is_near(&stacks.main, address))
        return stacks.main.base != 0 ? &stacks.main : begin_stack(&stacks.main, address);

    unsigned begun = atomic_load_explicit(&stacks.others_begun, memory_order_relaxed);
    for (unsigned i = 0; i < begun && i < STACK_TABLE_SIZE; i++) {
        if (is_near(&stacks.others[i], address))
            return &stacks.others[i];
    }
    unsigned next = atomic_fetch_add_explicit(&stacks.others_begun, 1, memory_order_relaxed);
    return begin_stack(&stacks.others[next % STACK_TABLE_SIZE], address);
}

static void silence_probes_within(const struct stack *stack)
{
    stacks.gauges->stack_low = stack->low;
    stacks.gauges->stack_span = stack->high - stack->low;
}

void stack_begin_run(uintptr_t top)
{
    stacks.main.base = 0;
    atomic_store_explicit(&stacks.others_begun, 0, memory_order_relaxed);
    stacks.gauges->stack_bytes = 0;
    stacks.gauges->deepest_function = 0;
    silence_probes_within(stack_at(top));
}

void stack_visit(uintptr_t stack_pointer, uint32_t function)
{
    struct gauges *gauges = stacks.gauges;
    if (!gauges)
        return;

    struct stack *stack = stack_at(stack_pointer);
    /* A copy, checked again, in case another thread is giving the record to a new stack. */
    struct stack known = *stack;
    if (stack != &stacks.main && !is_near(&known, stack_pointer))
        return;

    if (stack_pointer < known.low)
        stack->low = known.low = stack_pointer;
    if (stack_pointer > known.high)
        stack->high = known.high = stack_pointer;
    silence_probes_within(&known);

    uintptr_t depth = stack_pointer < known.base ? known.base - stack_pointer : 0;
    if (depth > gauges->stack_bytes && depth <= STACK_MAX_BYTES) {
        gauges->stack_bytes = depth;
        gauges->deepest_function = function;
    }
}

PROBE void __mobfuzz_visit_stack(uintptr_t stack_pointer, uint32_t function, size_t frame_bytes)
{
    const struct runtime *runtime = process_runtime();

    /* A large frame is visited in steps from its top, or it would look like another stack. */
    const size_t step = STACK_GAP_BYTES / 2;
    if (frame_bytes <= STACK_MAX_BYTES) {
        for (; frame_bytes >= step; frame_bytes -= step)
            runtime->visit_stack(stack_pointer + frame_bytes, function);
    }
    runtime->visit_stack(stack_pointer, function);
}
