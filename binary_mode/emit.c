#include "binary_mode/emit.h"

#include <asm/prctl.h>
#include <string.h>

#include "binary_mode/arena.h"
#include "protocol/syscall.h"

#define CACHE_LINE_BYTES 64

static uintptr_t gs_base;

bool emit_set_up(uintptr_t programs_base)
{
    gs_base = programs_base;
    return sys_call(SYS_arch_prctl, ARCH_SET_GS, gs_base) == 0;
}

void emit_bytes(struct code *code, const void *bytes, size_t size)
{
    memcpy(code->at, bytes, size);
    code->at += size;
}

static void emit_u8(struct code *code, unsigned value)
{
    *code->at++ = (uint8_t)value;
}

void emit_u32(struct code *code, uint32_t value)
{
    emit_bytes(code, &value, sizeof value);
}

void emit_distance(struct code *code, uintptr_t target, unsigned bytes_after)
{
    emit_u32(code, (uint32_t)(target - arena_runnable(code->at + 4 + bytes_after)));
}

void emit_move_stack(struct code *code, int32_t bytes)
{
    if (bytes >= INT8_MIN && bytes <= INT8_MAX) {
        EMIT(code, "\x48\x8d\x64\x24"); /* lea rsp, [rsp + bytes] */
        emit_u8(code, (unsigned)bytes);
    } else {
        EMIT(code, "\x48\x8d\xa4\x24");
        emit_u32(code, (uint32_t)bytes);
    }
}

void emit_push_constant(struct code *code, uint64_t value)
{
    uint64_t *constant = arena_alloc(sizeof *constant);
    *constant = value;
    EMIT(code, "\xff\x35"); /* push [constant] */
    emit_distance(code, arena_runnable(constant), 0);
}

/* A store is seen whole only if it stays within a cache line. */
static struct jump emit_transfer(struct code *code, const char *opcode, size_t size)
{
    while ((uintptr_t)(code->at + size) % CACHE_LINE_BYTES > CACHE_LINE_BYTES - 4)
        EMIT(code, "\x90"); /* nop */
    emit_bytes(code, opcode, size);
    emit_u32(code, 0);
    return (struct jump){ code->at - 4 };
}

struct jump emit_jump(struct code *code)
{
    return emit_transfer(code, "\xe9", 1);
}

struct jump emit_call(struct code *code)
{
    return emit_transfer(code, "\xe8", 1);
}

struct jump emit_branch_if_above(struct code *code)
{
    return emit_transfer(code, "\x0f\x87", 2);
}

/* loop, jrcxz and xbegin have no form with a condition code, so each goes by way of a jump. */
static struct jump emit_odd_branch(struct code *code, const struct instruction *branch)
{
    uint32_t over_next = 2;
    emit_bytes(code, (const void *)branch->address, branch->info.raw.imm[0].offset);
    emit_bytes(code, &over_next, branch->info.raw.imm[0].size / 8);
    EMIT(code, "\xeb\x00"); /* jmp past */
    uint8_t *skipped = code->at;
    struct jump jump = emit_jump(code);
    skipped[-1] = (uint8_t)(code->at - skipped);
    return jump;
}

struct jump emit_branch_like(struct code *code, const struct instruction *branch)
{
    unsigned row = branch->info.opcode & 0xf0;
    if (row != 0x70 && row != 0x80)
        return emit_odd_branch(code, branch);
    char opcode[] = { 0x0f, (char)(0x80 | (branch->info.opcode & 0x0f)) };
    return emit_transfer(code, opcode, sizeof opcode);
}

void jump_set(struct jump jump, uintptr_t target)
{
    uint32_t distance = (uint32_t)(target - arena_runnable(jump.distance + 4));
    __asm__ volatile("movl %0, (%1)" : : "r"(distance), "r"(jump.distance) : "memory");
}

/* Several times as fast as pushf and popf. */
void emit_save_flags(struct code *code)
{
    emit_move_stack(code, -RED_ZONE_BYTES);
    EMIT(code, "\x50"           /* push rax */
               "\x9f"           /* lahf */
               "\x0f\x90\xc0"); /* seto al */
}

void emit_restore_flags(struct code *code)
{
    EMIT(code, "\x04\x7f" /* add al, 127 */
               "\x9e"     /* sahf */
               "\x58");   /* pop rax */
    emit_move_stack(code, RED_ZONE_BYTES);
}

/* Points the request's operand, if it is relative to the instruction, at the datum. */
static bool name_datum(ZydisEncoderRequest *request, uintptr_t datum)
{
    for (unsigned i = 0; datum && i < request->operand_count; i++) {
        ZydisEncoderOperand *operand = &request->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        operand->mem.displacement = (int64_t)datum;
        if (arena_reaches(datum))
            return true;
        operand->mem.base = ZYDIS_REGISTER_NONE;
        operand->mem.displacement -= (int64_t)gs_base;
        request->prefixes |= ZYDIS_ATTRIB_HAS_SEGMENT_GS;
        return datum - gs_base <= INT32_MAX;
    }
    return true;
}

static bool encode(struct code *code, ZydisEncoderRequest *request, uintptr_t datum)
{
    ZyanUSize size = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (!name_datum(request, datum) || ZYAN_FAILED(ZydisEncoderEncodeInstructionAbsolute(
                                           request, code->at, &size, arena_runnable(code->at))))
        return false;
    code->at += size;
    return true;
}

static bool request_like(ZydisEncoderRequest *request, const struct instruction *instruction)
{
    return ZYAN_SUCCESS(ZydisEncoderDecodedInstructionToEncoderRequest(
        &instruction->info, instruction->operands, instruction->info.operand_count_visible,
        request));
}

/* A lea ignores the segment, but its result is a constant. */
static bool emit_far_address(struct code *code, const struct instruction *lea)
{
    unsigned bytes = lea->info.operand_width / 8;
    unsigned number = (unsigned)ZydisRegisterGetId(lea->operands[0].reg.value);
    if (bytes < 4)
        return false;
    emit_u8(code, 0x40 | (bytes & 8) | number / 8); /* mov register, datum */
    emit_u8(code, 0xb8 | number % 8);
    emit_bytes(code, &lea->datum, bytes);
    return true;
}

bool emit_copy(struct code *code, const struct instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    uintptr_t datum = instruction->datum;
    if (info->mnemonic == ZYDIS_MNEMONIC_NOP || info->mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        return true;
    if (datum && !arena_reaches(datum)) {
        ZydisEncoderRequest request;
        return info->mnemonic == ZYDIS_MNEMONIC_LEA
                   ? emit_far_address(code, instruction)
                   : request_like(&request, instruction) && encode(code, &request, datum);
    }

    struct code distance = { code->at + info->raw.disp.offset };
    emit_bytes(code, (const void *)instruction->address, info->length);
    if (datum)
        emit_distance(&distance, datum, (unsigned)(code->at - distance.at - 4));
    return true;
}

bool emit_push_target(struct code *code, const struct instruction *transfer, int32_t lower_bytes)
{
    ZydisEncoderRequest request;
    ZydisEncoderOperand *operand = &request.operands[0];
    if (!request_like(&request, transfer) || operand->reg.value == ZYDIS_REGISTER_RSP)
        return false;
    request.mnemonic = ZYDIS_MNEMONIC_PUSH;
    request.branch_type = ZYDIS_BRANCH_TYPE_NONE;
    request.branch_width = ZYDIS_BRANCH_WIDTH_NONE;
    request.prefixes &= ZYDIS_ATTRIB_HAS_SEGMENT_FS;
    if (operand->mem.base == ZYDIS_REGISTER_RSP)
        operand->mem.displacement += lower_bytes;
    return encode(code, &request, transfer->datum);
}
