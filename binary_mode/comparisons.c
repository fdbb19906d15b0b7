/* The rules follow the pass's (docs/instrumentation.md), as far as machine code shows them. */
#include "binary_mode/comparisons.h"

#include "base/numbers.h"
#include "binary_mode/arena.h"
#include "binary_mode/gate.h"
#include "binary_mode/values.h"
#include "llvm_mode/runtime/operands.h"

/* The most values of a range that are logged, and how soon its test must follow the subtraction. */
#define RANGE_MAX_CASES  32u
#define RANGE_LOOK_AHEAD 3

#define PARTS_LOOK_AHEAD 6

struct comparison_hook {
    struct hook hook;
    struct value left;
    struct value right;
    uint32_t tag;
    uint32_t cases; /* the left is logged against so many values, from the right on */
    uint8_t *site;  /* NULL if its bytes are not counted */
};

static void raise_site(uint8_t *site, uint64_t difference, unsigned width)
{
    uint8_t equal_bytes = 0;
    for (unsigned i = 0; i < width; i++)
        equal_bytes += (uint8_t)(difference >> 8 * i) == 0;
    *site = MAX(*site, equal_bytes);
}

static void observe(struct hook *hook, struct frame *frame)
{
    const struct comparison_hook *own = (struct comparison_hook *)hook;
    unsigned width = tag_width(own->tag);
    uint64_t left = value_in(frame, &own->left, width);
    uint64_t right = value_in(frame, &own->right, width);
    if (own->site)
        raise_site(own->site, left ^ right, width);

    uint64_t cases[RANGE_MAX_CASES];
    for (uint32_t i = 0; i < own->cases; i++)
        cases[i] = right + i;
    if (own->cases > 0 && (right != 0 || tag_kind(own->tag) != COMPARISON_FLOATS))
        __mobfuzz_log_cases(counters_gauges(), own->tag, left, cases, own->cases);
}

/* Havoc soon guesses one byte. */
static bool is_large(int64_t constant)
{
    return constant < INT8_MIN || constant > UINT8_MAX;
}

static bool is_constant(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

/* Compilers test for a range, as before a jump table, by subtracting its start and comparing with
 * its size. Returns how many values the range has, or 0 if this instruction begins no such test. */
static uint32_t range_size(const struct instruction *subtraction, struct span code)
{
    ZydisRegister result = value_whole_register(&subtraction->operands[0]);
    struct instruction next = { .next = subtraction->next };
    for (int i = 0; result && i < RANGE_LOOK_AHEAD && decode(&next, next.next, code); i++) {
        if (next.flow != FLOW_ON)
            break;
        if (next.info.mnemonic == ZYDIS_MNEMONIC_CMP && is_constant(&next.operands[1]) &&
            value_whole_register(&next.operands[0]) == result)
            return (uint32_t)MIN(next.operands[1].imm.value.u, RANGE_MAX_CASES - 1) + 1;
    }
    return 0;
}

static bool plan_range(struct comparison_hook *plan, const struct instruction *instruction,
                       struct span code)
{
    const ZydisDecodedOperand *operands = instruction->operands;
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && plan->right.base != NO_REGISTER &&
        plan->right.index == NO_REGISTER) {
        plan->left = (struct value){ .base = plan->right.base, .index = NO_REGISTER };
        plan->right = value_constant(-plan->right.constant);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA || !is_constant(&operands[1])) {
        return false;
    } else if (mnemonic == ZYDIS_MNEMONIC_ADD) {
        plan->right.constant = -plan->right.constant;
    }
    plan->cases = is_large((int64_t)plan->right.constant) ? range_size(instruction, code) : 0;
    return plan->cases > 0;
}

static bool plan_test(struct comparison_hook *plan, const struct module *module,
                      const struct instruction *instruction)
{
    uint32_t flags = decode_flags_wanted(instruction->next, module->code);
    bool is_equality = flags == ZYDIS_CPUFLAG_ZF;
    int64_t constant = (int64_t)plan->right.constant;
    plan->cases = 1;
    if (!is_constant(&instruction->operands[1]))
        return is_equality;
    if (is_equality && is_large(constant))
        plan->site = site_of_comparison(&module->counters, instruction->address);
    if (is_equality)
        return constant < -1 || constant > 1;

    /* One of the bound's neighbours is on its other side. */
    plan->right.constant--;
    plan->cases = 3;
    return flags && is_large(constant);
}

/* A short memcmp is inlined as an xor for each part, whose results are joined by or. */
static bool plan_part(struct comparison_hook *plan, const struct module *module,
                      const struct instruction *part)
{
    struct instruction next = { .next = part->next };
    if (value_whole_register(&part->operands[0]) == value_whole_register(&part->operands[1]))
        return false;
    for (int i = 0; i < PARTS_LOOK_AHEAD && decode_briefly(&next, next.next, module->code); i++) {
        if (next.flow != FLOW_ON)
            break;
        if (next.info.mnemonic == ZYDIS_MNEMONIC_OR &&
            decode_flags_wanted(next.next, module->code) == ZYDIS_CPUFLAG_ZF) {
            plan->site = site_of_comparison(&module->counters, part->address);
            plan->cases = 1;
            return true;
        }
    }
    return false;
}

static bool is_float_test(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_UCOMISS || mnemonic == ZYDIS_MNEMONIC_UCOMISD ||
           mnemonic == ZYDIS_MNEMONIC_COMISS || mnemonic == ZYDIS_MNEMONIC_COMISD;
}

/* False if the instruction compares nothing that is worth a probe. */
static bool make_plan(struct comparison_hook *plan, const struct module *module,
                      const struct instruction *instruction)
{
    switch (instruction->info.mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
        return plan_test(plan, module, instruction);
    case ZYDIS_MNEMONIC_SUB:
        return plan_range(plan, instruction, module->code) || plan_test(plan, module, instruction);
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_LEA:
        return plan_range(plan, instruction, module->code);
    case ZYDIS_MNEMONIC_XOR:
        return plan_part(plan, module, instruction);
    default:
        plan->cases = 1;
        return is_float_test(instruction->info.mnemonic);
    }
}

void probe_comparison(struct code *code, const struct module *module,
                      const struct instruction *instruction, bool logs)
{
    const ZydisDecodedOperand *operands = instruction->operands;
    struct comparison_hook plan = { .hook.run = observe };
    if (!module->is_covered || instruction->info.operand_count_visible != 2 ||
        !value_of(&plan.left, instruction, 0) || !value_of(&plan.right, instruction, 1) ||
        !make_plan(&plan, module, instruction) || (!logs && !plan.site))
        return;

    bool has_constant = plan.right.base == NO_REGISTER && !plan.right.is_memory;
    enum comparison_kind kind = is_float_test(instruction->info.mnemonic) ? COMPARISON_FLOATS
                                : has_constant                            ? COMPARISON_CONSTANT
                                                                          : COMPARISON_INTEGERS;
    plan.tag = comparison_tag(counters_hash(&module->counters, instruction->address), kind,
                              operands[0].size / 8);
    plan.cases = logs ? plan.cases : 0;
    struct comparison_hook *hook = arena_alloc(sizeof *hook);
    *hook = plan;
    gate_emit(code, &hook->hook);
}
