#include "llvm_mode/pass/operand_lengths.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace mobfuzz
{

/* How many blocks before the call the test of the lengths may be, and how many instructions may
 * lead to an address. They bound compile time. */
constexpr unsigned GUARD_MAX_BLOCKS = 16;
constexpr unsigned ADDRESS_MAX_STEPS = 4;

namespace
{

/* In either order. */
struct Lengths {
    Value *one;
    Value *other;
    Instruction *place;
};

} // namespace

static ICmpInst *deciding_test(Instruction &terminator)
{
    auto *branch = dyn_cast<BranchInst>(&terminator);
    return branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
}

/* What a branch or a switch compares with the size, if the block is where they are equal. */
static Value *guarded_length(Instruction &guard, Value *size, const BasicBlock *block,
                             const DominatorTree &dominators)
{
    if (auto *choice = dyn_cast<SwitchInst>(&guard)) {
        for (auto &option : choice->cases())
            if (option.getCaseValue() == size &&
                dominators.dominates(option.getCaseSuccessor(), block))
                return choice->getCondition();
        return nullptr;
    }
    ICmpInst *test = deciding_test(guard);
    if (!test || !test->isEquality() || !is_contained(test->operands(), size) ||
        !dominators.dominates(guard.getSuccessor(test->isTrueWhenEqual() ? 0 : 1), block))
        return nullptr;
    Value *length = test->getOperand(test->getOperand(0) == size ? 1 : 0);
    return match(length, m_Zero()) ? nullptr : length;
}

/* The optimiser is told to keep branches, so a minimum often stays one. */
static bool chooses_by_order(PHINode &phi, const DominatorTree &dominators)
{
    BasicBlock *fork = dominators.getNode(phi.getParent())->getIDom()->getBlock();
    ICmpInst *test = deciding_test(*fork->getTerminator());
    return phi.getNumIncomingValues() == 2 && test && test->isRelational() &&
           is_contained(phi.incoming_values(), test->getOperand(0));
}

static std::optional<Lengths> find_lengths(CallBase &call, const DominatorTree &dominators)
{
    Value *size = call.getArgOperand(2);
    Value *one = nullptr;
    Value *other = nullptr;
    if (match(size, m_UMin(m_Value(one), m_Value(other))))
        return Lengths{ one, other, &call };
    if (auto *phi = dyn_cast<PHINode>(size); phi && chooses_by_order(*phi, dominators))
        return Lengths{ phi->getIncomingValue(0), phi->getIncomingValue(1), &call };

    const DomTreeNode *node = dominators.getNode(call.getParent())->getIDom();
    for (unsigned step = 0; node && step < GUARD_MAX_BLOCKS; step++, node = node->getIDom()) {
        Instruction *guard = node->getBlock()->getTerminator();
        if (Value *length = guarded_length(*guard, size, call.getParent(), dominators))
            return Lengths{ size, length, guard };
    }
    return std::nullopt;
}

static bool are_fields_of_one_object(Value *a, Value *b)
{
    auto *first = dyn_cast<LoadInst>(a);
    auto *second = dyn_cast<LoadInst>(b);
    return first && second &&
           getUnderlyingObject(first->getPointerOperand()) ==
               getUnderlyingObject(second->getPointerOperand());
}

static bool is_length_of(Value *length, Value *address)
{
    return (isa<Constant>(length) && isa<Constant>(address)) ||
           are_fields_of_one_object(length, address) ||
           match(length, m_Sub(m_Value(), m_PtrToInt(m_Specific(address))));
}

/* Lists what must be repeated to have the value at the site's place. A load is safe there only if
 * it is from the object that held the length. */
static bool make_available(Value *value, Value *length, SequencesSite &site,
                           const DominatorTree &dominators, unsigned steps = ADDRESS_MAX_STEPS)
{
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || dominators.dominates(instruction, site.place))
        return true;
    bool is_safe = isa<GetElementPtrInst, CastInst>(value) ||
                   (steps == ADDRESS_MAX_STEPS && are_fields_of_one_object(value, length) &&
                    cast<LoadInst>(value)->isSimple());
    if (steps == 0 || !is_safe)
        return false;
    for (Value *operand : instruction->operands())
        if (!make_available(operand, length, site, dominators, steps - 1))
            return false;
    site.early.push_back(instruction);
    return true;
}

std::optional<SequencesSite> whole_operands(CallBase &call, const DominatorTree &dominators)
{
    std::optional<Lengths> lengths = find_lengths(call, dominators);
    if (!lengths)
        return std::nullopt;
    auto [one, other, place] = *lengths;
    Value *left = call.getArgOperand(0);
    Value *right = call.getArgOperand(1);
    int in_order = is_length_of(one, left) + is_length_of(other, right);
    int crossed = is_length_of(other, left) + is_length_of(one, right);
    if (in_order == crossed)
        return std::nullopt;
    if (crossed > in_order)
        std::swap(one, other);

    SequencesSite site = { { { SEQUENCE_COUNTED, left, one }, { SEQUENCE_COUNTED, right, other } },
                           place,
                           {} };
    if (!make_available(left, one, site, dominators) ||
        !make_available(right, other, site, dominators))
        return std::nullopt;
    return site;
}

} // namespace mobfuzz
