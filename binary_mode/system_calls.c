/* The stubs are within the fragments. The instruction that stands for the program's own, which a
 * filter must take for unseen, lies among the arena's data. */
#include "binary_mode/system_calls.h"

#include "binary_mode/arena.h"
#include "llvm_mode/runtime/reset_hooks.h"

#define OWN_CALL_BYTES 16

static uintptr_t route;

void system_calls_set_up(void)
{
    uintptr_t start = arena_runnable(arena_at(0));
    route = (uintptr_t)hooks_lend((struct range){ start, start + arena_code_bytes() });
}

void system_call_emit(struct code *code, const struct instruction *call, struct span programs_code)
{
    /* A route changes the flags, which the kernel does not. */
    if (!decode_flags_wanted(call->next, programs_code)) {
        EMIT(code, "\x4c\x8d\x1d\x06\0\0\0" /* lea r11, [the call] */
                   "\xff\x25");             /* jmp [route] */
        emit_distance(code, route, 0);
        EMIT(code, "\x0f\x05"         /* syscall */
                   "\xe9\x05\0\0\0"); /* jmp past the next */
    }
    struct code own = { arena_alloc(OWN_CALL_BYTES) };
    EMIT(code, "\xe9"); /* jmp own */
    emit_distance(code, arena_runnable(own.at), 0);

    EMIT(&own, "\x0f\x05"); /* syscall */
    jump_set(emit_jump(&own), arena_runnable(code->at));
}
