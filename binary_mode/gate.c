#include "binary_mode/gate.h"

#include <cpuid.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <time.h>

#include "binary_mode/arena.h"
#include "llvm_mode/runtime/parent.h"
#include "protocol/syscall.h"

#define GATE_CALL_BYTES 15

/* It needs 8 KiB, and a signal handler may come on top. */
#define TRANSLATOR_STACK_BYTES (256u << 10)

/* What xsave is asked for (x87, SSE, AVX and AVX-512), and how it lays that out. */
#define VECTOR_STATE       0xe7
#define XSAVE_WORDS        (2688 / 8)
#define XSAVE_HEADER_WORD  (512 / 8)
#define XSAVE_HEADER_WORDS 8

void gate(void);
void gate_dispatch(struct frame *frame);
void gate_call_on_stack(struct hook *hook, struct frame *frame, hook_function *run, char *top);

/* Builds a struct frame, from its end. The ret drops the hook's offset and the red zone. */
__asm__(".text\n"
        ".globl gate, gate_call_on_stack, gate_return\n"
        ".hidden gate, gate_call_on_stack, gate_return\n"
        "gate:\n"
        "    .irp name, r15,r14,r13,r12,r11,r10,r9,r8,rdi,rsi,rbp,rsp,rbx,rdx,rcx,rax\n"
        "    push %\\name\n"
        "    .endr\n"
        "    pushfq\n"
        "    sub $256, %rsp\n"
        "    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    movups %xmm\\n, 16*\\n(%rsp)\n"
        "    .endr\n"
        "    cld\n"
        "    mov %rsp, %rdi\n"
        "    mov %rsp, %rbx\n"
        "    and $-16, %rsp\n"
        "    call gate_dispatch\n"
        "    mov %rbx, %rsp\n"
        "    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    movups 16*\\n(%rsp), %xmm\\n\n"
        "    .endr\n"
        "    add $256, %rsp\n"
        "    pop %rax\n" /* popfq is slow, and only these flags can have changed */
        "    bt $10, %eax\n"
        "    jnc 1f\n"
        "    std\n"
        "1:  xchg %al, %ah\n"
        "    shl $4, %al\n" /* brings the overflow flag to the top bit */
        "    add $0x80, %al\n"
        "    sahf\n"
        "    .irp name, rax,rcx,rdx,rbx,rbp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
        "    pop %\\name\n"
        "    .endr\n"
        "    ret $136\n"
        "gate_call_on_stack:\n"
        "    push %rbp\n"
        "    mov %rsp, %rbp\n"
        "    mov %rcx, %rsp\n"
        "    call *%rdx\n"
        "    leave\n"
        "gate_return:\n"
        "    ret\n");

static bool has_xsave;

void gate_set_up(void)
{
    unsigned unused, features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    has_xsave = features & bit_OSXSAVE;
}

static void run_with_vectors_saved(struct hook *hook, struct frame *frame)
{
    alignas(64) uint64_t area[XSAVE_WORDS];
    for (unsigned i = 0; i < XSAVE_HEADER_WORDS; i++)
        area[XSAVE_HEADER_WORD + i] = 0;
    __asm__ volatile("xsave64 %0" : "+m"(area) : "a"(VECTOR_STATE), "d"(0) : "memory");
    hook->run(hook, frame);
    __asm__ volatile("xrstor64 %0" : : "m"(area), "a"(VECTOR_STATE), "d"(0) : "memory");
}

/* The program's stack may be a small one, and should hold the same whether or not a run translates.
 * Of threads that translate at once, all but one use their own. */
static void run_translator(struct hook *hook, struct frame *frame)
{
    static alignas(16) char stack[TRANSLATOR_STACK_BYTES];
    static atomic_flag is_stack_taken;
    uint64_t started_ns = sys_clock_ns(CLOCK_MONOTONIC);
    hook_function *run = has_xsave ? run_with_vectors_saved : hook->run;
    if (atomic_flag_test_and_set(&is_stack_taken)) {
        run(hook, frame);
    } else {
        gate_call_on_stack(hook, frame, run, stack + sizeof stack);
        atomic_flag_clear(&is_stack_taken);
    }
    mobfuzz_parent_excuse_since(started_ns);
}

__attribute__((used)) void gate_dispatch(struct frame *frame)
{
    struct hook *hook = arena_at((uint32_t)frame->hook_offset);
    frame->registers[RSP] = (uintptr_t)(frame + 1) + RED_ZONE_BYTES;
    if (hook->translates)
        run_translator(hook, frame);
    else
        hook->run(hook, frame);
}

void gate_emit(struct code *code, const struct hook *hook)
{
    emit_move_stack(code, -RED_ZONE_BYTES);
    EMIT(code, "\x68"); /* push offset */
    emit_u32(code, arena_offset(hook));
    EMIT(code, "\xe8"); /* call gate */
    emit_distance(code, (uintptr_t)gate, 0);
}

void gate_attach(struct jump jump, const struct hook *hook)
{
    struct code stub = { arena_alloc(GATE_CALL_BYTES) };
    jump_set(jump, arena_runnable(stub.at));
    gate_emit(&stub, hook);
}
