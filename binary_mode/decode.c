#include "binary_mode/decode.h"

#define STATUS_FLAGS                                                                               \
    (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |                   \
     ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

#define FLAGS_LOOK_AHEAD 24

static enum flow flow_of(const ZydisDecodedInstruction *info)
{
    enum flow flow = FLOW_ON;
    if (info->mnemonic == ZYDIS_MNEMONIC_JMP)
        flow = FLOW_JUMP;
    else if (info->meta.category == ZYDIS_CATEGORY_CALL)
        flow = FLOW_CALL;
    else if (info->meta.category == ZYDIS_CATEGORY_RET)
        flow = info->opcode == 0xc3 ? FLOW_RETURN : FLOW_OTHER;
    else if (info->raw.imm[0].is_relative)
        flow = FLOW_BRANCH;
    bool is_odd = info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || info->operand_width == 16;
    return flow != FLOW_ON && is_odd ? FLOW_OTHER : flow;
}

static bool read_instruction(struct instruction *instruction, uintptr_t address, struct span code,
                             bool wants_operands)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction *info = &instruction->info;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!span_has(code, address) ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, (const void *)address,
                                                  code.end - address, info)))
        return false;

    uintptr_t next = address + info->length;
    bool has_datum = (info->attributes & ZYDIS_ATTRIB_HAS_MODRM) && info->raw.disp.size &&
                     info->raw.modrm.mod == 0 && info->raw.modrm.rm == 5;
    instruction->address = address;
    instruction->next = next;
    instruction->flow = flow_of(info);
    instruction->target = info->raw.imm[0].is_relative ? next + info->raw.imm[0].value.u : 0;
    instruction->datum = has_datum ? next + (uintptr_t)info->raw.disp.value : 0;
    return !wants_operands ||
           ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, info, instruction->operands,
                                                   info->operand_count_visible));
}

bool decode(struct instruction *instruction, uintptr_t address, struct span code)
{
    return read_instruction(instruction, address, code, true);
}

bool decode_briefly(struct instruction *instruction, uintptr_t address, struct span code)
{
    return read_instruction(instruction, address, code, false);
}

/* With a count of 0, shifts and repeated comparisons leave the flags alone. So does the kernel. */
static uint32_t flags_surely_set(const ZydisDecodedInstruction *info)
{
    const ZydisAccessedFlags *flags = info->cpu_flags;
    ZydisInstructionCategory category = info->meta.category;
    bool is_shift = category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE;
    if ((is_shift && info->raw.imm[0].value.u % 32 == 0) || category == ZYDIS_CATEGORY_STRINGOP ||
        category == ZYDIS_CATEGORY_SYSCALL)
        return 0;
    return flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
}

uint32_t decode_flags_wanted(uintptr_t address, struct span code)
{
    uint32_t unset = STATUS_FLAGS;
    struct instruction next;
    for (int i = 0; i < FLAGS_LOOK_AHEAD && decode_briefly(&next, address, code); i++) {
        uint32_t read = next.info.cpu_flags->tested & unset;
        unset &= ~flags_surely_set(&next.info);
        if (read || !unset)
            return read;

        /* A function that is called by pointer keeps to the ABI. Any other may be hand-written
         * assembly, which takes or returns a flag. */
        if (!next.target && (next.flow == FLOW_CALL || (next.flow == FLOW_JUMP && next.datum)))
            return 0;
        if (next.flow == FLOW_BRANCH || (next.flow != FLOW_ON && !next.target))
            break;
        address = next.target ? next.target : next.next;
    }
    return STATUS_FLAGS;
}
