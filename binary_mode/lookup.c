#include "binary_mode/lookup.h"

#include "binary_mode/arena.h"

/* While it looks, the stack holds RCX and RAX on top of the address, which is also in RAX. */
#define SAVED_WORDS 2

/* A head is a distance from the table, so an empty chain leads to the call of the hook. */
struct lookup_table {
    uint8_t call_of_hook[32];
    uint8_t way_out[32];
    _Atomic int32_t heads[UINT16_MAX + 1];
};
_Static_assert(offsetof(struct lookup_table, heads) == 0x40, "lookup_emit has this number");

void lookup_create(struct lookup *lookup)
{
    lookup->table = arena_alloc(sizeof *lookup->table);
    gate_emit(&(struct code){ lookup->table->call_of_hook }, &lookup->on_miss);

    struct code code = { lookup->table->way_out };
    EMIT(&code, "\x59\x58"); /* pop rcx; pop rax */
    if (lookup->kind == LOOKUP_JUMP)
        EMIT(&code, "\xc2\x80\x00"); /* ret 128 */
    else
        EMIT(&code, "\xc3"); /* ret */
}

void lookup_emit(struct code *code, const struct lookup *lookup)
{
    EMIT(code, "\x50\x51"             /* push rax; push rcx */
               "\x0f\xb7\x4c\x24\x10" /* movzx ecx, word [rsp + 16] */
               "\x48\x8d\x05");       /* lea rax, [table] */
    emit_distance(code, arena_runnable(lookup->table), 0);
    EMIT(code, "\x48\x63\x4c\x88\x40"   /* movsxd rcx, [rax + rcx * 4 + heads] */
               "\x48\x8d\x0c\x08"       /* lea rcx, [rax + rcx] */
               "\x48\x8b\x44\x24\x10"); /* mov rax, [rsp + 16] */

    /* The processor predicts a ret from the call before it, where the landing is. */
    if (lookup->kind == LOOKUP_RETURN)
        EMIT(code, "\x51\xc3"); /* push rcx; ret */
    else
        EMIT(code, "\xff\xe1"); /* jmp rcx */
}

/* lea and jrcxz compare without changing a flag. */
struct landing lookup_emit_landing(struct code *code, const struct lookup *lookup,
                                   const struct module *module, uintptr_t address)
{
    struct landing landing = { .start = code->at };
    EMIT(code, "\x48\x8b\x0d"); /* mov rcx, [bias] */
    emit_distance(code, (uintptr_t)module_bias(module), 0);
    EMIT(code, "\x48\x8d\x8c\x01"); /* lea rcx, [rcx + rax - offset] */
    emit_u32(code, (uint32_t)(module->code.start - address));
    EMIT(code, "\xe3\x00"); /* jrcxz past the jump */
    uint8_t *skipped = code->at;
    landing.to_next = emit_jump(code);
    skipped[-1] = (uint8_t)(code->at - skipped);

    EMIT(code, "\x59\x58"); /* pop rcx; pop rax */
    emit_move_stack(code, 8 + (lookup->kind == LOOKUP_JUMP ? RED_ZONE_BYTES : 0));
    return landing;
}

void lookup_add(const struct lookup *lookup, struct landing landing, uintptr_t address)
{
    _Atomic int32_t *head = &lookup->table->heads[(uint16_t)address];
    int32_t next = *head;
    int32_t own = (int32_t)(landing.start - (uint8_t *)lookup->table);
    do
        jump_set(landing.to_next, arena_runnable((uint8_t *)lookup->table + next));
    while (!atomic_compare_exchange_weak(head, &next, own));
}

uintptr_t *lookup_stack(const struct frame *frame)
{
    return (uintptr_t *)frame->registers[RSP] + SAVED_WORDS;
}

uintptr_t lookup_retry(const struct lookup *lookup, uintptr_t address)
{
    return arena_runnable((uint8_t *)lookup->table + lookup->table->heads[(uint16_t)address]);
}

uintptr_t lookup_way_out(const struct lookup *lookup)
{
    return arena_runnable(lookup->table->way_out);
}
