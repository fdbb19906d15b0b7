#include "llvm_mode/pass/headroom_sites.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "llvm_mode/pass/headroom_calls.h"
#include "llvm_mode/pass/probe_builder.h"

using namespace llvm;

namespace mobfuzz
{

/* To add a constant up to this is to count. Loops and their unrolled copies are full of that. */
constexpr uint64_t COUNTING_STEP_MAX = 1024;

/* An allocation that can be no larger is no site. */
constexpr uint64_t HARMLESS_BYTES = 1u << 20;

static Term number(uint64_t value)
{
    return { Term::NUMBER, value };
}

static Term signed_value(Value *value)
{
    return { Term::SIGNED, 0, value };
}

static Term address(Value *pointer, unsigned indices = 0)
{
    return { Term::ADDRESS, indices, pointer };
}

static Term offset_from(Term start, Value *pointer)
{
    return { Term::OFFSET, start.constant, start.first, pointer };
}

static Term product(ArrayRef<Value *> factors, uint64_t constant = 1)
{
    Term term = number(constant);
    for (Value *factor : factors) {
        if (auto *fixed = dyn_cast<ConstantInt>(factor)) {
            term.constant *= fixed->getLimitedValue();
        } else {
            term.kind = Term::PRODUCT;
            (term.first ? term.second : term.first) = factor;
        }
    }
    return term;
}

static bool is_word(const Value *value)
{
    return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

static bool is_counting_step(const Value *value)
{
    const auto *step = dyn_cast<ConstantInt>(value);
    return step && step->getValue().abs().ule(COUNTING_STEP_MAX);
}

static bool holds_array(const Type *type)
{
    return type->isArrayTy() || (type->isStructTy() && any_of(type->subtypes(), holds_array));
}

static Value *without_casts(Value *pointer)
{
    while (auto *cast = dyn_cast<BitCastOperator>(pointer))
        pointer = cast->getOperand(0);
    return pointer;
}

/* As in *out++, where out is in memory. */
static bool is_stepped_in_place(Value *pointer)
{
    auto *load = dyn_cast<LoadInst>(pointer);
    auto puts_back = [&](User *user) {
        auto *store = dyn_cast<StoreInst>(user);
        return store && store->getPointerOperand() == load->getPointerOperand();
    };
    return load && any_of(load->users(), [&](User *step) {
               return isa<GetElementPtrInst>(step) && any_of(step->users(), puts_back);
           });
}

/* Where a probe can use the call's result; nullptr if there is no such place. */
static Instruction *place_after(CallBase &call)
{
    if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
        BasicBlock *next = invoke->getNormalDest();
        return next->getSinglePredecessor() ? &*next->getFirstInsertionPt() : nullptr;
    }
    return call.isMustTailCall() ? nullptr : call.getNextNode();
}

namespace
{

/* A read or write, while its address is followed back to the object. */
struct Access {
    Instruction *place;
    Value *pointer;
    Term length;
    bool is_text = false; /* the length is that of the string there */
    bool is_load = false;

    bool varies = false; /* its end does, within the part of the object reached so far */
    uint64_t stride = 1;
};

class SiteFinder
{
public:
    explicit SiteFinder(Function &function)
        : layout(function.getParent()->getDataLayout()),
          library_facts(Triple(function.getParent()->getTargetTriple())), library(library_facts),
          assumptions(function), dominators(function), loops(dominators),
          evolution(function, library, assumptions, dominators, loops)
    {
        SmallVector<Instruction *> returns;
        for (BasicBlock &block : function) {
            if (!dominators.isReachableFromEntry(&block))
                continue;
            is_group_open = false;
            for (Instruction &instruction : block)
                visit(instruction);
            if (isa<ReturnInst>(block.getTerminator()) && !block.getTerminatingMustTailCall())
                returns.push_back(block.getTerminator());
        }
        for (Instruction *place : returns) {
            for (AllocaInst *local : known_locals)
                add(place, { "__mobfuzz_forget_object", false, { address(local) } });
        }
    }

    std::vector<HeadroomGroup> groups;

private:
    /* A group stands at the last of its places. */
    void add(Instruction *place, const HeadroomProbe &probe)
    {
        if (!place)
            return;
        if (!is_group_open || groups.back().place->getParent() != place->getParent())
            groups.push_back({ place, {} });
        is_group_open = true;
        HeadroomGroup &group = groups.back();
        if (any_of(group.probes, [&](const HeadroomProbe &other) {
                return other.name == probe.name && other.arguments == probe.arguments;
            }))
            return;
        group.probes.push_back(probe);
        if (group.place->comesBefore(place))
            group.place = place;
    }

    void visit(Instruction &instruction)
    {
        /* UBSan's checked arithmetic is marked as instrumentation, but is the program's own. */
        if (auto *checked = dyn_cast<WithOverflowInst>(&instruction)) {
            if (checked->isSigned())
                visit_signed(instruction, checked->getBinaryOp());
        } else if (is_instrumentation(instruction)) {
            return;
        } else if (auto *load = dyn_cast<LoadInst>(&instruction)) {
            follow({ load, load->getPointerOperand(), width_of(load), false, /*is_load=*/true });
        } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
            follow({ store, store->getPointerOperand(), width_of(store->getValueOperand()) });
            hand_on(store, store->getValueOperand());
        } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
            visit_call(*call);
        } else if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
            visit_local(*local);
        } else if (instruction.isIntDivRem()) {
            visit_division(instruction);
        } else if (isa<BinaryOperator>(instruction) &&
                   isa<OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap()) {
            visit_signed(instruction, instruction.getOpcode());
        }
    }

    /* ---- Arithmetic ---- */

    bool is_known_at(Instruction *place, Value *value, ICmpInst::Predicate relation, uint64_t bound)
    {
        return isUIntN(value->getType()->getIntegerBitWidth(), bound) &&
               evolution.isKnownPredicateAt(relation, evolution.getSCEV(value),
                                            evolution.getConstant(value->getType(), bound), place);
    }

    /* An unsigned divisor is sign-extended too, since it can wrap round to zero. */
    void visit_division(Instruction &division)
    {
        Value *divisor = division.getOperand(1);
        if (is_word(divisor) && !is_known_at(&division, divisor, ICmpInst::ICMP_NE, 0))
            add(&division, { "__mobfuzz_near_zero", true, { signed_value(divisor) } });
    }

    void visit_signed(Instruction &operation, unsigned opcode)
    {
        Value *left = operation.getOperand(0);
        Value *right = operation.getOperand(1);
        if (!is_word(left))
            return;
        unsigned bits = left->getType()->getIntegerBitWidth();

        /* The optimiser turns a product with a power of two into a shift. */
        if (auto *shift = dyn_cast<ConstantInt>(right);
            opcode == Instruction::Shl && shift && shift->getZExtValue() + 1 < bits) {
            right = ConstantInt::get(left->getType(), uint64_t{ 1 } << shift->getZExtValue());
            opcode = Instruction::Mul;
        }
        if (opcode == Instruction::Shl ||
            (opcode != Instruction::Mul && (is_counting_step(left) || is_counting_step(right))))
            return;

        auto wide_range = [&](Value *value) {
            return evolution.getSignedRange(evolution.getSCEV(value)).signExtend(2 * bits);
        };
        ConstantRange results = wide_range(left).binaryOp(
            static_cast<Instruction::BinaryOps>(opcode), wide_range(right));
        if (results.getMinSignedBits() <= bits)
            return;
        StringRef name = opcode == Instruction::Add   ? "__mobfuzz_near_sum"
                         : opcode == Instruction::Sub ? "__mobfuzz_near_difference"
                                                      : "__mobfuzz_near_product";
        add(&operation,
            { name, true, { signed_value(left), signed_value(right), number(maxIntN(bits)) } });
    }

    /* Of a number or a product. */
    uint64_t greatest(const Term &term)
    {
        uint64_t most = term.constant;
        for (Value *factor : { term.first, term.second }) {
            if (factor)
                most = SaturatingMultiply(
                    most,
                    evolution.getUnsignedRangeMax(evolution.getSCEV(factor)).getLimitedValue());
        }
        return most;
    }

    /* ---- Objects ---- */

    uint64_t size_of(Type *type) const
    {
        return type->isSized() ? layout.getTypeAllocSize(type).getKnownMinValue() : 0;
    }

    Term width_of(Value *value) const
    {
        return number(layout.getTypeStoreSize(value->getType()).getKnownMinValue());
    }

    Term bytes_of(AllocaInst &local) const
    {
        return product(local.getArraySize(), size_of(local.getAllocatedType()));
    }

    /* 0 unless this is a local or global whose size is fixed. */
    uint64_t fixed_size_of(Value *object) const
    {
        if (auto *local = dyn_cast<AllocaInst>(object))
            return local->isStaticAlloca() ? bytes_of(*local).constant : 0;
        auto *global = dyn_cast<GlobalVariable>(object);
        return global ? size_of(global->getValueType()) : 0;
    }

    /* Whoever gets a pointer into an array cannot tell its size, unless the runtime knows it. */
    void hand_on(Instruction *place, Value *pointer)
    {
        if (!pointer->getType()->isPointerTy())
            return;
        Value *object = getUnderlyingObject(pointer);
        uint64_t size = fixed_size_of(object);
        auto *local = dyn_cast<AllocaInst>(object);
        auto *global = dyn_cast<GlobalVariable>(object);
        bool is_literal = global && global->isConstant() && global->hasPrivateLinkage();
        if (!size || is_literal ||
            !(local ? local->isArrayAllocation() || holds_array(local->getAllocatedType())
                    : holds_array(global->getValueType())))
            return;
        add(place, { "__mobfuzz_know_object", false, { address(object), number(size) } });
        if (local)
            known_locals.insert(local);
    }

    void visit_local(AllocaInst &local)
    {
        if (local.isStaticAlloca())
            return;
        Term bytes = bytes_of(local);
        if (greatest(bytes) > HARMLESS_BYTES)
            add(local.getNextNode(), { "__mobfuzz_near_huge", true, { bytes } });
        add(local.getNextNode(), { "__mobfuzz_know_object", false, { address(&local), bytes } });
    }

    void visit_call(CallBase &call)
    {
        MemoryCall known = memory_call(call);
        Term length = product(known.factors);
        CallBase *indirect = known.presumed_callee.empty() ? nullptr : &call;
        auto add_if_called = [&](Instruction *place, HeadroomProbe probe) {
            probe.indirect_call = indirect;
            probe.presumed_callee = known.presumed_callee;
            add(place, probe);
        };

        for (Value *buffer : known.buffers)
            follow({ &call, buffer, length });
        if (known.freed)
            add_if_called(&call, { "__mobfuzz_forget_object", false, { address(known.freed) } });
        if (known.allocates && length.kind != Term::NUMBER && greatest(length) > HARMLESS_BYTES)
            add_if_called(&call, { "__mobfuzz_near_huge", true, { length } });
        if (isa<IntrinsicInst>(call))
            return;
        if (known.buffers.empty() && !known.text) {
            for (Value *argument : call.args())
                hand_on(&call, argument);
        }

        is_group_open = false;
        if (known.allocates)
            add_if_called(place_after(call),
                          { "__mobfuzz_know_object", false, { address(&call), length } });
        if (known.text && place_after(call))
            follow({ place_after(call), known.text, number(1), /*is_text=*/true });
    }

    /* ---- Accesses ---- */

    bool stays_within(const Access &access, Value *start, uint64_t size)
    {
        if (access.is_text || start->getType()->getPointerAddressSpace() !=
                                  access.pointer->getType()->getPointerAddressSpace())
            return false;
        const SCEV *offset =
            evolution.getMinusSCEV(evolution.getSCEV(access.pointer), evolution.getSCEV(start));
        return !isa<SCEVCouldNotCompute>(offset) &&
               SaturatingAdd(evolution.getUnsignedRangeMax(offset).getLimitedValue(),
                             greatest(access.length)) <= size;
    }

    /* With a size of 0, the runtime looks for the object that holds the start. */
    void add_end(const Access &access, Term start, uint64_t size)
    {
        Term offset = offset_from(start, access.pointer);
        Term stride = number(access.stride);
        if (access.is_text)
            add(access.place, { "__mobfuzz_near_text_end", true, { start, offset, number(size) } });
        else if (size)
            add(access.place,
                { "__mobfuzz_near_end", true, { number(size), offset, access.length, stride } });
        else
            add(access.place,
                { "__mobfuzz_near_known_end", true, { start, offset, access.length, stride } });
    }

    /* An array of one element or none is the open end of a struct. */
    static uint64_t bound_of(Type *type)
    {
        return type && type->isArrayTy() && type->getArrayNumElements() > 1
                   ? type->getArrayNumElements()
                   : 0;
    }

    /* Takes the indices from the innermost outward. Each array among them bounds what varies in it.
     */
    void follow_indices(Access &access, GEPOperator &step)
    {
        SmallVector<Value *> indices(step.idx_begin(), step.idx_end());
        auto type_after = [&](unsigned count) {
            return GetElementPtrInst::getIndexedType(step.getSourceElementType(),
                                                     ArrayRef<Value *>(indices).take_front(count));
        };
        for (unsigned count = indices.size(); count > 0; count--) {
            Type *element = type_after(count);
            Type *outer = count > 1 ? type_after(count - 1) : nullptr;
            Value *index = indices[count - 1];
            if (access.varies && outer && outer->isStructTy() && bound_of(element))
                close_array(access, step, count, element);

            if (isa<Constant>(index)) {
                if (access.varies && bound_of(outer))
                    close_array(access, step, count - 1, outer);
            } else if (!bound_of(outer) || access.varies ||
                       access.length.constant > size_of(element)) {
                if (!access.varies)
                    access.stride = std::max<uint64_t>(size_of(element), 1);
                access.varies = true;
                if (bound_of(outer))
                    close_array(access, step, count - 1, outer);
            } else if (!is_known_at(access.place, index, ICmpInst::ICMP_ULT, bound_of(outer))) {
                add(access.place, { "__mobfuzz_near_index",
                                    true,
                                    { signed_value(index), number(bound_of(outer)) } });
            }
        }
    }

    /* The array begins where so many of the step's indices lead. From here outward, the access is
     * as one of its first byte. */
    void close_array(Access &access, GEPOperator &step, unsigned indices, Type *array)
    {
        bool begins_at_step = true, begins_at_base = true;
        for (unsigned i = 0; i < step.getNumIndices(); i++) {
            auto *index = dyn_cast<Constant>(step.getOperand(1 + i));
            (i < indices ? begins_at_base : begins_at_step) &= index && index->isNullValue();
        }
        Value *start = begins_at_step ? &step : begins_at_base ? step.getPointerOperand() : nullptr;
        if (!start || !stays_within(access, start, size_of(array)))
            add_end(access, address(&step, indices), size_of(array));
        access = { access.place, &step, number(1), false, access.is_load };
    }

    /* For a pointer that a loop moves through one object, its value before the loop. */
    Value *start_of_walk(Value *pointer)
    {
        auto *phi = dyn_cast<PHINode>(pointer);
        Loop *loop = phi ? loops.getLoopFor(phi->getParent()) : nullptr;
        if (!loop || loop->getHeader() != phi->getParent() || !loop->getLoopPredecessor())
            return nullptr;
        SmallVector<const Value *> objects;
        getUnderlyingObjects(phi, objects);
        return objects.size() == 1 ? phi->getIncomingValueForBlock(loop->getLoopPredecessor())
                                   : nullptr;
    }

    void follow(Access access)
    {
        access.varies = access.is_text || access.length.kind != Term::NUMBER;
        Value *base = without_casts(access.pointer);
        Value *walker = nullptr;
        bool only_walks = false;
        for (;;) {
            if (auto *step = dyn_cast<GEPOperator>(base)) {
                follow_indices(access, *step);
                base = without_casts(step->getPointerOperand());
            } else if (Value *start = start_of_walk(base)) {
                only_walks |= !access.varies;
                access.varies = true;
                walker = walker ? walker : base;
                base = without_casts(start);
            } else {
                break;
            }
        }

        /* Every scan of a string reads through a moving pointer, and ends on its last byte. So
         * where the object must be looked for, only writes through one are worth their cost. */
        if (uint64_t size = fixed_size_of(base)) {
            if (access.varies && !stays_within(access, base, size))
                add_end(access, address(base), size);
        } else if (access.is_load ? access.varies && !only_walks
                                  : access.varies || is_stepped_in_place(base)) {
            add_end(access, address(walker ? walker : base), 0);
        }
    }

    const DataLayout &layout;
    TargetLibraryInfoImpl library_facts;
    TargetLibraryInfo library;
    AssumptionCache assumptions;
    DominatorTree dominators;
    LoopInfo loops;
    ScalarEvolution evolution;

    bool is_group_open = false;
    SetVector<AllocaInst *> known_locals;
};

} // namespace

std::vector<HeadroomGroup> find_headroom_sites(Function &function)
{
    return SiteFinder(function).groups;
}

} // namespace mobfuzz
