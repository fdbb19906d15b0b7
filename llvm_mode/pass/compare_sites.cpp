#include "llvm_mode/pass/compare_sites.h"

#include <bitset>

#include <llvm/ADT/SmallSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "config.h"

/* The most sites for one switch. All of them are updated each time it runs. */
#define COMPARE_MAX_SWITCH_SITES 16u

using namespace llvm;
using namespace llvm::PatternMatch;

namespace mobfuzz
{

/* How many values to look at when tracing an operand back. It bounds compile time. */
constexpr unsigned TRACE_LIMIT = 32;

/* Looks through changes of width, and through arithmetic with a constant that keeps a count a
 * count and a distance a distance. */
static Value *origin_of(Value *value)
{
    for (unsigned step = 0; step < TRACE_LIMIT; step++) {
        Value *inner = nullptr;
        if (!match(value, m_ZExtOrSExt(m_Value(inner))) && !match(value, m_Trunc(m_Value(inner))) &&
            !match(value, m_Add(m_Value(inner), m_ConstantInt())) &&
            !match(value, m_Sub(m_Value(inner), m_ConstantInt())) &&
            !match(value, m_Exact(m_BinOp(m_Value(inner), m_ConstantInt()))))
            break;
        value = inner;
    }
    return value;
}

static bool is_address(Value *value)
{
    auto address = m_PtrToInt(m_Value());
    return match(value, address) || match(value, m_Sub(address, m_Value())) ||
           match(value, m_Sub(m_Value(), address)) || match(value, m_And(address, m_Value()));
}

/* True if some path leads from the phi back to itself by constant steps alone. */
static bool is_counter_in_register(PHINode &phi)
{
    SmallVector<std::pair<Value *, bool>> pending = { { &phi, false } };
    for (size_t next = 0; next < pending.size() && next < TRACE_LIMIT; next++) {
        auto [value, has_stepped] = pending[next];
        if (value == &phi && has_stepped)
            return true;
        if (auto *join = dyn_cast<PHINode>(value)) {
            for (Value *incoming : join->incoming_values())
                pending.push_back({ origin_of(incoming), has_stepped ||
                                                             isa<AddOperator>(incoming) ||
                                                             isa<SubOperator>(incoming) });
        }
    }
    return false;
}

/* Without optimisation a counter is a variable that is loaded, stepped and stored again. */
static bool is_counter_in_memory(LoadInst &load)
{
    Value *variable = load.getPointerOperand();
    if (!isa<Instruction, Argument, GlobalVariable>(variable))
        return false;
    return any_of(variable->users(), [&](User *user) {
        auto *store = dyn_cast<StoreInst>(user);
        return store && match(origin_of(store->getValueOperand()), m_Load(m_Specific(variable)));
    });
}

bool is_bookkeeping(Value *operand)
{
    Value *origin = origin_of(operand);
    if (auto *phi = dyn_cast<PHINode>(origin))
        return is_counter_in_register(*phi);
    if (auto *load = dyn_cast<LoadInst>(origin))
        return is_counter_in_memory(*load);
    return is_address(origin);
}

/* A bit for each byte of the value that is neither fixed nor a mere copy of the sign. */
static uint8_t varying_bytes(Value *value, const DataLayout &layout)
{
    Value *narrow = nullptr;
    if (match(value, m_SExt(m_Value(narrow))))
        value = narrow;
    KnownBits known = computeKnownBits(value, layout);
    uint64_t unknown_bits = (~(known.Zero | known.One)).getZExtValue();

    uint8_t bytes = 0;
    for (unsigned byte = 0; byte < sizeof unknown_bits; byte++) {
        if ((unknown_bits >> 8 * byte & 0xff) != 0)
            bytes |= 1u << byte;
    }
    return bytes;
}

/* The bytes that count for this operand, or 0 if it rules a site out. */
static uint8_t climbable_bytes(Value *operand, const DataLayout &layout)
{
    Type *type = operand->getType();
    if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64)
        return 0;
    uint8_t bytes = varying_bytes(operand, layout);
    return std::bitset<8>(bytes).count() >= 2 && !is_bookkeeping(operand) ? bytes : 0;
}

bool fits_in_a_byte(const ConstantInt &constant)
{
    return constant.getValue().isIntN(8) || constant.getValue().isSignedIntN(8);
}

bool is_masked_copy(Value *copy, Value *original)
{
    return match(copy, m_c_And(m_Specific(original), m_Value()));
}

static SmallVector<IntegerSite, 1> equality_sites(ICmpInst &test, const DataLayout &layout)
{
    Value *left = test.getOperand(0);
    Value *right = test.getOperand(1);
    if (isa<ConstantInt>(left))
        std::swap(left, right);
    auto *constant = dyn_cast<ConstantInt>(right);
    if (constant ? fits_in_a_byte(*constant)
                 : is_masked_copy(left, right) || is_masked_copy(right, left))
        return {};

    uint8_t left_bytes = climbable_bytes(left, layout);
    uint8_t right_bytes = constant ? left_bytes : climbable_bytes(right, layout);
    if (left_bytes == 0 || right_bytes == 0)
        return {};
    return { { left, right, static_cast<uint8_t>(left_bytes | right_bytes) } };
}

/* Each case gets a site, or the first to be solved would hide the way to the others. Cases that
 * differ only in their lowest byte are one mutation apart, and share one. */
static SmallVector<IntegerSite, 1> switch_sites(SwitchInst &choice, const DataLayout &layout)
{
    uint8_t bytes = climbable_bytes(choice.getCondition(), layout);
    if (bytes == 0)
        return {};

    SmallVector<IntegerSite, 1> sites;
    SmallSet<uint64_t, COMPARE_MAX_SWITCH_SITES> upper_parts;
    for (auto &option : choice.cases()) {
        ConstantInt *value = option.getCaseValue();
        if (sites.size() < COMPARE_MAX_SWITCH_SITES && !fits_in_a_byte(*value) &&
            upper_parts.insert(value->getZExtValue() >> 8).second)
            sites.push_back({ choice.getCondition(), value, bytes });
    }
    return sites;
}

SmallVector<IntegerSite, 1> integer_sites(Instruction &instruction)
{
    const DataLayout &layout = instruction.getModule()->getDataLayout();
    if (auto *test = dyn_cast<ICmpInst>(&instruction); test && test->isEquality())
        return equality_sites(*test, layout);
    if (auto *choice = dyn_cast<SwitchInst>(&instruction))
        return switch_sites(*choice, layout);
    return {};
}

static constexpr ComparingFunction comparing_functions[] = {
    { "memcmp", "ppn", "__mobfuzz_memcmp" },
    { "bcmp", "ppn", "__mobfuzz_memcmp" },
    { "CRYPTO_memcmp", "ppn", "__mobfuzz_memcmp" },
    { "timingsafe_bcmp", "ppn", "__mobfuzz_memcmp" },
    { "timingsafe_memcmp", "ppn", "__mobfuzz_memcmp" },
    { "strcmp", "pp", "__mobfuzz_strcmp" },
    { "strncmp", "ppn", "__mobfuzz_strncmp" },
    { "strcasecmp", "pp", "__mobfuzz_strcasecmp" },
    { "strncasecmp", "ppn", "__mobfuzz_strncasecmp" },
    { "strstr", "pp", "__mobfuzz_strstr" },
    { "strcasestr", "pp", "__mobfuzz_strcasestr" },
    { "memmem", "pnpn", "__mobfuzz_memmem" },
};

/* A program may use one of these names for something else, or call it without a prototype. */
static bool has_parameters(const CallBase &call, StringRef parameters)
{
    std::string actual;
    for (const Value *argument : call.args()) {
        if (argument->getType()->isPointerTy())
            actual += 'p';
        else
            actual += argument->getType()->isIntegerTy(64) ? 'n' : '?';
    }
    return actual == parameters;
}

const ComparingFunction *comparing_function(const CallBase &call)
{
    const auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
    if (!callee || callee->hasLocalLinkage())
        return nullptr;
    for (const ComparingFunction &known : comparing_functions) {
        if (callee->getName() == known.name && has_parameters(call, known.parameters))
            return &known;
    }
    return nullptr;
}

} // namespace mobfuzz
