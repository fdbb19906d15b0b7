#include "llvm_mode/pass/conditions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "llvm_mode/pass/operand_sites.h"
#include "llvm_mode/pass/probe_builder.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace mobfuzz
{

/* A test that is made of more values than this is of unknown origin. */
constexpr size_t TRACED_VALUES_MAX = 24;

/* The tag for alias analysis holds the outermost type, the member's type and its offset. */
static std::optional<Variable> member_used_by(const Instruction &access)
{
    const MDNode *tag = access.getMetadata(LLVMContext::MD_tbaa);
    if (!tag || tag->getNumOperands() < 3 || tag->getOperand(0).get() == tag->getOperand(1).get())
        return std::nullopt;
    const auto *name = dyn_cast<MDString>(cast<MDNode>(tag->getOperand(0))->getOperand(0));
    uint64_t offset = mdconst::extract<ConstantInt>(tag->getOperand(2))->getZExtValue();
    if (!name || name->getString().empty())
        return std::nullopt;
    return Variable{ (name->getString() + ":" + Twine(offset)).str(), true };
}

std::optional<Variable> variable_at(Value *address, const Instruction &user)
{
    if (std::optional<Variable> member = member_used_by(user))
        return member;
    const DataLayout &layout = user.getModule()->getDataLayout();
    APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
    auto *global = dyn_cast<GlobalVariable>(
        address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
    if (!global || global->isConstant())
        return std::nullopt;
    std::string part = offset.isZero() ? "" : "+" + std::to_string(offset.getZExtValue());
    return Variable{ global->getName().str() + part, !global->hasLocalLinkage() };
}

/* Also for the words that argv leads to. */
static bool is_from_command_line(Value *value)
{
    for (int loads = 0; loads < 4 && isa<LoadInst>(value); loads++)
        value = getUnderlyingObject(cast<LoadInst>(value)->getPointerOperand());
    auto *parameter = dyn_cast<Argument>(value);
    return parameter && parameter->getParent()->getName() == "main";
}

static void trace_load(LoadInst &load, Condition &condition, SetVector<Value *> &values)
{
    auto *local = dyn_cast<AllocaInst>(load.getPointerOperand());
    if (local && isAllocaPromotable(local))
        values.insert(local);
    else if (std::optional<Variable> variable = variable_at(load.getPointerOperand(), load))
        condition.variables.push_back(*variable);
    else
        condition.sources |= SOURCE_UNKNOWN;
}

static void trace_call(CallBase &call, Condition &condition)
{
    condition.calls.push_back(&call);
    if (!call.getCalledFunction())
        condition.sources |= SOURCE_UNKNOWN;
    else if (call.getCalledFunction()->getName().contains("cmp") &&
             any_of(call.args(), is_from_command_line))
        condition.sources |= SOURCE_COMMAND_LINE;
}

static void trace(Value &value, Condition &condition, SetVector<Value *> &values)
{
    if (isa<PHINode, AllocaInst>(value))
        condition.locals.push_back(cast<Instruction>(&value));

    if (is_from_command_line(&value)) {
        condition.sources |= SOURCE_COMMAND_LINE;
    } else if (auto *parameter = dyn_cast<Argument>(&value)) {
        condition.sources |= source_parameter(parameter->getArgNo());
    } else if (auto *load = dyn_cast<LoadInst>(&value)) {
        trace_load(*load, condition, values);
    } else if (auto *call = dyn_cast<CallBase>(&value)) {
        trace_call(*call, condition);
    } else if (isa<AllocaInst>(value)) {
        for (User *user : value.users())
            if (auto *store = dyn_cast<StoreInst>(user))
                values.insert(store->getValueOperand());
    } else if (isa<PHINode, CmpInst, CastInst, BinaryOperator, SelectInst, FreezeInst>(value)) {
        for (Value *operand : cast<User>(value).operands())
            values.insert(operand);
    } else if (!isa<Constant>(value)) {
        condition.sources |= SOURCE_UNKNOWN;
    }
}

static void trace_origins(Condition &condition)
{
    SetVector<Value *> values;
    values.insert(condition.test);
    for (size_t i = 0; i < std::min<size_t>(values.size(), TRACED_VALUES_MAX); i++)
        trace(*values[i], condition, values);
    if (values.size() > TRACED_VALUES_MAX)
        condition.sources |= SOURCE_UNKNOWN;
}

static relation relation_of(CmpInst::Predicate predicate)
{
    switch (predicate) {
    case CmpInst::ICMP_EQ:
    case CmpInst::FCMP_OEQ:
    case CmpInst::FCMP_UEQ:
        return RELATION_EQUAL;
    case CmpInst::ICMP_NE:
    case CmpInst::FCMP_ONE:
    case CmpInst::FCMP_UNE:
        return RELATION_UNEQUAL;
    case CmpInst::ICMP_ULT:
    case CmpInst::ICMP_SLT:
        return RELATION_LESS;
    case CmpInst::ICMP_ULE:
    case CmpInst::ICMP_SLE:
        return RELATION_AT_MOST;
    case CmpInst::ICMP_UGT:
    case CmpInst::ICMP_SGT:
        return RELATION_GREATER;
    case CmpInst::ICMP_UGE:
    case CmpInst::ICMP_SGE:
        return RELATION_AT_LEAST;
    default:
        return RELATION_OTHER;
    }
}

static Way way_within(BasicBlock *to, const ConstantRange &range)
{
    if (range.getBitWidth() > 64 || range.isEmptySet() || range.isFullSet())
        return { to, RELATION_OTHER };
    return { to, RELATION_WITHIN, range.getLower().getZExtValue(),
             (range.getUpper() - 1).getZExtValue() };
}

/* The operand log has a value as it was before it was widened. */
static ConstantRange narrowed(const ConstantRange &range, Value *wide)
{
    unsigned bits = before_widening(wide)->getType()->getIntegerBitWidth();
    if (bits == range.getBitWidth())
        return range;
    ConstantRange all = ConstantRange::getFull(bits).castOp(
        static_cast<Instruction::CastOps>(Operator::getOpcode(wide)), range.getBitWidth());
    ConstantRange inside = range.intersectWith(all).truncate(bits);
    return inside.isFullSet() ? range.inverse().intersectWith(all).truncate(bits).inverse()
                              : inside;
}

/* The optimiser writes a range as value + offset < length. */
static Condition of_constant(BranchInst &branch, ICmpInst &test, const APInt &constant)
{
    ConstantRange range = ConstantRange::makeExactICmpRegion(test.getPredicate(), constant);
    Value *value = test.getOperand(0);
    Value *shifted = nullptr;
    const APInt *offset = nullptr;
    if (!test.isEquality() && match(value, m_Add(m_Value(shifted), m_APInt(offset)))) {
        range = range.subtract(*offset);
        value = shifted;
    }
    range = narrowed(range, value);
    return { &test,
             before_widening(value),
             { way_within(branch.getSuccessor(0), range),
               way_within(branch.getSuccessor(1), range.inverse()) } };
}

static Condition of_branch(BranchInst &branch)
{
    BasicBlock *yes = branch.getSuccessor(0);
    BasicBlock *no = branch.getSuccessor(1);
    Value *flag = branch.getCondition();
    auto *test = dyn_cast<CmpInst>(flag);
    if (!test && isa<BinaryOperator, SelectInst>(flag))
        return { flag, flag, { { yes, RELATION_OTHER }, { no, RELATION_OTHER } } };
    if (!test) {
        Value *subject = isa<TruncInst>(flag) ? cast<TruncInst>(flag)->getOperand(0) : flag;
        return { flag, subject, { { yes, RELATION_WITHIN, 1, 1 }, { no, RELATION_WITHIN, 0, 0 } } };
    }
    if (auto *constant = dyn_cast<ConstantInt>(test->getOperand(1)))
        return of_constant(branch, *cast<ICmpInst>(test), constant->getValue());
    if (isa<ConstantPointerNull>(test->getOperand(1)) && test->isEquality()) {
        if (test->getPredicate() == CmpInst::ICMP_NE)
            std::swap(yes, no);
        return { test, test->getOperand(0), { { yes, RELATION_NULL }, { no, RELATION_NOT_NULL } } };
    }
    return { test,
             test,
             { { yes, relation_of(test->getPredicate()) },
               { no, relation_of(test->getInversePredicate()) } } };
}

static Condition of_switch(SwitchInst &choice)
{
    Value *value = choice.getCondition();
    Condition condition = { value, before_widening(value), {} };
    for (auto &option : choice.cases())
        condition.ways.push_back(way_within(option.getCaseSuccessor(),
                                            narrowed(option.getCaseValue()->getValue(), value)));
    condition.ways.push_back({ choice.getDefaultDest(), RELATION_NO_CASE });
    return condition;
}

std::optional<Condition> condition_of(Instruction &terminator)
{
    if (!isa<BranchInst, SwitchInst>(terminator) || terminator.getNumSuccessors() < 2 ||
        is_instrumentation(terminator) || suspends_coroutine(terminator))
        return std::nullopt;
    Condition condition = isa<SwitchInst>(terminator) ? of_switch(cast<SwitchInst>(terminator))
                                                      : of_branch(cast<BranchInst>(terminator));
    trace_origins(condition);
    return condition;
}

} // namespace mobfuzz
