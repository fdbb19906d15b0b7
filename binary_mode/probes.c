#include "binary_mode/probes.h"

#include "binary_mode/arena.h"
#include "binary_mode/gate.h"
#include "llvm_mode/runtime/stack.h"

/* The counter may be NULL. The program goes on at next. */
static void count(struct code *code, const struct module *module, const uint8_t *counter,
                  bool is_work, uintptr_t next)
{
    bool must_save = decode_flags_wanted(next, module->code) != 0;
    if (must_save)
        emit_save_flags(code);
    if (counter) {
        EMIT(code, "\x80\x3d"); /* cmp byte [counter], 255 */
        emit_distance(code, (uintptr_t)counter, 1);
        EMIT(code, "\xff\x80\x15"); /* adc byte [counter], 0, which adds 1 until it is full */
        emit_distance(code, (uintptr_t)counter, 1);
        EMIT(code, "\x00");
    }
    if (is_work) {
        EMIT(code, "\x48\xff\x05"); /* inc qword [work] */
        emit_distance(code, (uintptr_t)&counters_gauges()->work, 0);
    }
    if (must_save)
        emit_restore_flags(code);
}

static bool closes_loop(const struct instruction *jump)
{
    return jump->target <= jump->address;
}

void probe_branch(struct code *code, const struct module *module, const struct instruction *branch,
                  bool is_taken)
{
    if (module->is_covered)
        count(code, module, counter_of_branch(&module->counters, branch->address, is_taken),
              is_taken && closes_loop(branch), is_taken ? branch->target : branch->next);
}

void probe_jump(struct code *code, const struct module *module, const struct instruction *jump)
{
    if (module->is_covered && closes_loop(jump))
        count(code, module, NULL, true, jump->target);
}

void probe_arrival(struct code *code, const struct module *module, uintptr_t target)
{
    if (module->is_covered)
        count(code, module, counter_of_arrival(&module->counters, target), false, target);
}

struct stack_hook {
    struct hook hook;
    uint32_t function;
    uintptr_t resume;
};

static void visit_stack(struct hook *hook, struct frame *frame)
{
    const struct stack_hook *own = (struct stack_hook *)hook;
    stack_visit(frame->registers[RSP], own->function);
    frame->resume = own->resume;
}

/* No function keeps anything below the stack pointer across a call. */
static void sample_stack(struct code *code, uint32_t function)
{
    const struct gauges *gauges = counters_gauges();
    EMIT(code, "\x50"                 /* push rax */
               "\x48\x8d\x44\x24\x08" /* lea rax, [rsp + 8] */
               "\x48\x2b\x05");       /* sub rax, [stack_low] */
    emit_distance(code, (uintptr_t)&gauges->stack_low, 0);
    EMIT(code, "\x48\x3b\x05"); /* cmp rax, [stack_span] */
    emit_distance(code, (uintptr_t)&gauges->stack_span, 0);
    EMIT(code, "\x58"); /* pop rax */
    struct jump unvisited = emit_branch_if_above(code);

    struct stack_hook *hook = arena_alloc(sizeof *hook);
    *hook = (struct stack_hook){ { .run = visit_stack }, function, arena_runnable(code->at) };
    gate_attach(unvisited, &hook->hook);
}

void probe_call(struct code *code, const struct module *module, const struct instruction *call)
{
    if (!module->is_covered || decode_flags_wanted(call->address, module->code))
        return;
    count(code, module, NULL, true, call->address);
    sample_stack(code,
                 counters_hash(&module->counters, call->target ? call->target : call->address));
}
