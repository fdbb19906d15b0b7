#include "binary_mode/values.h"

struct value value_constant(uint64_t constant)
{
    return (struct value){ .constant = constant, .base = NO_REGISTER, .index = NO_REGISTER };
}

static ZydisRegister whole(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

ZydisRegister value_whole_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? whole(operand->reg.value)
                                                        : ZYDIS_REGISTER_NONE;
}

static int8_t number_of(ZydisRegister part)
{
    bool is_general = ZydisRegisterGetClass(whole(part)) == ZYDIS_REGCLASS_GPR64;
    return is_general ? ZydisRegisterGetId(whole(part)) : NO_REGISTER;
}

static bool value_of_register(struct value *value, ZydisRegister name)
{
    *value = value_constant(0);
    value->is_vector = name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_XMM15;
    value->is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    value->base = value->is_vector ? ZydisRegisterGetId(name) : number_of(name);
    return value->base != NO_REGISTER;
}

bool value_of(struct value *value, const struct instruction *instruction, unsigned operand)
{
    const ZydisDecodedOperand *given = &instruction->operands[operand];
    if (given->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return value_of_register(value, given->reg.value);
    if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *value = value_constant(given->imm.value.u);
        return true;
    }
    if (given->type != ZYDIS_OPERAND_TYPE_MEMORY || given->mem.segment == ZYDIS_REGISTER_FS ||
        given->mem.segment == ZYDIS_REGISTER_GS || instruction->info.address_width != 64)
        return false;
    *value = (struct value){
        .constant = instruction->datum ? instruction->datum : (uint64_t)given->mem.disp.value,
        .base = number_of(given->mem.base),
        .index = number_of(given->mem.index),
        .scale = given->mem.scale,
        .is_memory = true,
    };
    return true;
}

uint64_t value_in(const struct frame *frame, const struct value *value, unsigned width)
{
    if (value->is_vector)
        return frame->vectors[value->base][0];
    uint64_t sum = value->constant;
    if (value->base != NO_REGISTER)
        sum += frame->registers[value->base] >> (value->is_high_byte ? 8 : 0);
    if (value->index != NO_REGISTER)
        sum += frame->registers[value->index] * value->scale;
    if (!value->is_memory)
        return sum;

    /* Volatile, or the loop could become a call of memcpy. */
    uint64_t loaded = 0;
    for (unsigned i = 0; i < width; i++)
        loaded |= (uint64_t)((const volatile uint8_t *)sum)[i] << 8 * i;
    return loaded;
}
