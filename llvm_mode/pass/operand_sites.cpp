#include "llvm_mode/pass/operand_sites.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "llvm_mode/pass/compare_sites.h"
#include "llvm_mode/pass/operand_lengths.h"
#include "llvm_mode/pass/probe_builder.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace mobfuzz
{

Value *before_widening(Value *value)
{
    Value *narrow = nullptr;
    return match(value, m_ZExtOrSExt(m_Value(narrow))) ? narrow : value;
}

static bool may_be_input(Value *value)
{
    Type *type = value->getType();
    return type->isIntegerTy() && type->getIntegerBitWidth() >= 8 &&
           type->getIntegerBitWidth() <= 64 && !isa<Constant>(value) && !is_bookkeeping(value);
}

/* Arithmetic leaves few values as the input had them, and most tests of it are in hot loops. */
static bool is_computed(Value *value)
{
    return isa<BinaryOperator>(before_widening(value));
}

/* Tests for 0, 1 and -1 are mostly of flags and status codes, and any mutation tries those. */
static bool is_worth_matching(Value *value, const ConstantInt &constant)
{
    return !fits_in_a_byte(constant) || (!is_computed(value) && !constant.isZero() &&
                                         !constant.isOne() && !constant.isMinusOne());
}

static bool decides_branch(const ICmpInst &test)
{
    return any_of(test.users(), [](const User *user) { return isa<BranchInst>(user); });
}

static bool may_be_input_float(Value *value)
{
    return !isa<Constant, BinaryOperator>(value);
}

/* A minimum, a maximum or a clamp. */
static bool only_picks_a_number(const FCmpInst &test)
{
    return all_of(test.users(), [](const User *user) {
        return isa<SelectInst>(user) && user->getType()->isFloatingPointTy();
    });
}

/* fabs(a - b) < tolerance is the usual way to compare a with b. */
static std::pair<Value *, Value *> float_operands(FCmpInst &test)
{
    for (Value *operand : test.operands()) {
        Value *a = nullptr;
        Value *b = nullptr;
        const APFloat *negated = nullptr;
        match(operand, m_FPExt(m_Value(operand)));
        if (match(operand, m_FAbs(m_FSub(m_Value(a), m_Value(b)))))
            return { a, b };
        if (match(operand, m_FAbs(m_FAdd(m_Value(a), m_APFloat(negated)))))
            return { a, ConstantFP::get(a->getType(), neg(*negated)) };
    }
    return { test.getOperand(0), test.getOperand(1) };
}

/* A program's own string comparison, such as xmlStrEqual(name, "version"). */
static bool compares_with_literal(const CallBase &call)
{
    const Function *callee = call.getCalledFunction();
    if (!callee || call.arg_size() < 2)
        return false;
    StringRef name = callee->getName();
    auto is_pointer = [](const Value *argument) { return argument->getType()->isPointerTy(); };
    auto is_literal = [](const Value *argument) {
        StringRef text;
        return getConstantStringInfo(argument, text);
    };
    auto operands = make_range(call.arg_begin(), call.arg_begin() + 2);
    return name.contains_insensitive("str") &&
           (name.contains_insensitive("cmp") || name.contains_insensitive("equal")) &&
           all_of(operands, is_pointer) && any_of(operands, is_literal);
}

namespace
{

class SiteFinder
{
public:
    explicit SiteFinder(Function &function) : dominators(function)
    {
        for (BasicBlock &block : function) {
            if (dominators.isReachableFromEntry(&block))
                for_each(block, [&](Instruction &instruction) { visit(instruction); });
        }
    }

    OperandSites sites;

private:
    void visit(Instruction &instruction)
    {
        if (!isa<CallBase, CmpInst, SwitchInst>(instruction) || is_instrumentation(instruction))
            return;
        if (auto *call = dyn_cast<CallBase>(&instruction))
            visit_call(*call);
        else if (auto *choice = dyn_cast<SwitchInst>(&instruction))
            visit_switch(*choice);
        else if (auto *test = dyn_cast<FCmpInst>(&instruction))
            visit_floats(*test);
        else
            visit_test(cast<ICmpInst>(instruction));
    }

    void visit_call(CallBase &call)
    {
        if (std::optional<SequencePair> pair = library_operands(call)) {
            sites.sequences.push_back({ *pair, &call, {} });
            return;
        }
        const ComparingFunction *known = comparing_function(call);
        if (!known && !compares_with_literal(call))
            return;
        auto argument = [&](unsigned index) { return call.getArgOperand(index); };
        if (known && known->parameters == "pnpn") {
            sites.calls.push_back(
                { &call, false, argument(0), argument(1), argument(2), argument(3) });
            return;
        }
        Value *limit = known && known->parameters == "ppn" ? argument(2) : nullptr;
        bool is_text = !known || known->name.contains("str");
        sites.calls.push_back({ &call, is_text, argument(0), limit, argument(1), limit });
        if (!limit)
            return;
        if (std::optional<SequencesSite> whole = whole_operands(call, dominators))
            sites.sequences.push_back(*whole);
    }

    void visit_switch(SwitchInst &choice)
    {
        if (suspends_coroutine(choice) || !may_be_input(before_widening(choice.getCondition())))
            return;
        for (auto &option : choice.cases())
            add_constant(choice.getCondition(), option.getCaseValue()->getValue(), choice);
    }

    void visit_test(ICmpInst &test)
    {
        Value *left = test.getOperand(0);
        Value *right = test.getOperand(1);
        if (isa<ConstantInt>(left))
            std::swap(left, right);
        auto *constant = dyn_cast<ConstantInt>(right);
        if (!may_be_input(before_widening(left)))
            return;

        if (!test.isEquality()) {
            if (constant && decides_branch(test))
                add_bounds(left, *constant, test);
        } else if (constant) {
            if (is_worth_matching(left, *constant))
                add_constant(left, constant->getValue(), test);
        } else if (may_be_input(before_widening(right)) && !is_masked_copy(left, right) &&
                   !is_masked_copy(right, left)) {
            sites.pairs.push_back({ left, right, &test });
        }
    }

    void visit_floats(FCmpInst &test)
    {
        auto [left, right] = float_operands(test);
        if (isa<Constant>(left))
            std::swap(left, right);
        Type *type = left->getType();
        if ((type->isFloatTy() || type->isDoubleTy()) && left != right &&
            !match(right, m_AnyZeroFP()) && !only_picks_a_number(test) &&
            (may_be_input_float(left) || may_be_input_float(right)))
            sites.pairs.push_back({ left, right, &test });
    }

    /* A bound and its neighbours lie on both sides, whatever the predicate. The optimiser writes a
     * range as value + offset < length, whose other end is where the sum is zero. */
    void add_bounds(Value *value, const ConstantInt &constant, ICmpInst &test)
    {
        Value *shifted = nullptr;
        ConstantInt *offset = nullptr;
        if (match(value, m_Add(m_Value(shifted), m_ConstantInt(offset)))) {
            if (fits_in_a_byte(*offset) || !may_be_input(before_widening(shifted)))
                return;
            add_constant(shifted, -offset->getValue(), test);
            add_constant(shifted, constant.getValue() - offset->getValue(), test);
        } else if (!fits_in_a_byte(constant)) {
            add_constant(value, constant.getValue() - 1, test);
            add_constant(value, constant.getValue(), test);
            add_constant(value, constant.getValue() + 1, test);
        }
    }

    void add_constant(Value *compared, const APInt &constant, Instruction &comparison)
    {
        Value *value = before_widening(compared);
        auto [position, is_new] = site_of.try_emplace(value, sites.constants.size());
        if (is_new)
            sites.constants.push_back({ value, &comparison, {} });
        ConstantsSite &site = sites.constants[position->second];
        site.place = place_before_both(site.place, &comparison);
        site.constants.insert(
            constant.zextOrTrunc(value->getType()->getIntegerBitWidth()).getZExtValue());
    }

    Instruction *place_before_both(Instruction *a, Instruction *b)
    {
        if (a->getParent() == b->getParent())
            return b->comesBefore(a) ? b : a;
        BasicBlock *common = dominators.findNearestCommonDominator(a->getParent(), b->getParent());
        if (common == a->getParent())
            return a;
        return common == b->getParent() ? b : common->getTerminator();
    }

    DominatorTree dominators;
    DenseMap<Value *, size_t> site_of;
};

} // namespace

OperandSites find_operand_sites(Function &function)
{
    return SiteFinder(function).sites;
}

} // namespace mobfuzz
