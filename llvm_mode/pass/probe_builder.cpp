#include "llvm_mode/pass/probe_builder.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "llvm_mode/pass/versions.h"
#include "protocol/instrumentation.h"

using namespace llvm;

namespace mobfuzz
{

/* Branch odds that move the call of the runtime, and its register shuffling, out of line. */
constexpr uint32_t RARELY = 1;
constexpr uint32_t USUALLY = 1u << 20;

static void mark_as_instrumentation(Instruction *instruction)
{
    instruction->setMetadata("nosanitize", MDNode::get(instruction->getContext(), {}));
}

bool is_instrumentation(const Instruction &instruction)
{
    return instruction.getMetadata("nosanitize") != nullptr;
}

/* A hidden symbol is reached directly, with no GOT or PLT entry. */
static void hide(Value *symbol)
{
    cast<GlobalValue>(symbol->stripPointerCasts())->setVisibility(GlobalValue::HiddenVisibility);
}

Constant *runtime_variable(Module &module, StringRef name)
{
    Constant *variable = module.getOrInsertGlobal(name, Type::getInt8Ty(module.getContext()));
    hide(variable);
    return variable;
}

static bool sets_up_frame(const Instruction &instruction)
{
    if (const auto *local = dyn_cast<AllocaInst>(&instruction))
        return local->isStaticAlloca();
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
        return isa<Argument>(store->getValueOperand()) &&
               isa<AllocaInst>(store->getPointerOperand());
    return isa<DbgInfoIntrinsic>(instruction);
}

Instruction *probe_place(BasicBlock &block)
{
    auto place = block.getFirstInsertionPt();
    while (sets_up_frame(*place))
        ++place;
    return &*place;
}

bool suspends_coroutine(const Instruction &terminator)
{
    const auto *choice = dyn_cast<SwitchInst>(&terminator);
    const auto *call = choice ? dyn_cast<IntrinsicInst>(choice->getCondition()) : nullptr;
    return call && call->getIntrinsicID() == Intrinsic::coro_suspend;
}

void gather_fixed_locals(Function &function)
{
    Instruction *place = probe_place(function.getEntryBlock());
    for (Instruction &instruction : make_early_inc_range(function.getEntryBlock())) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local && local->isStaticAlloca() && place->comesBefore(local))
            move_before(*local, *place);
    }
}

Instruction *rarely_before(Instruction *place, Value *condition)
{
    MDNode *odds = MDBuilder(place->getContext()).createBranchWeights(RARELY, USUALLY);
    return SplitBlockAndInsertIfThen(condition, place, /*Unreachable=*/false, odds);
}

ProbeBuilder::ProbeBuilder(Instruction *before)
    : IRBuilder(before->getContext(), ConstantFolder(),
                IRBuilderCallbackInserter(mark_as_instrumentation))
{
    SetInsertPoint(before);
}

Module &ProbeBuilder::module()
{
    return *GetInsertBlock()->getModule();
}

Value *ProbeBuilder::advance(Value *address, Value *bytes)
{
    return CreateGEP(getInt8Ty(), CreatePointerCast(address, pointer_to(getInt8Ty())), bytes);
}

/* Each probe loads its base anew. As the load is invariant, the code generator shares it between
 * probes while it has a register to spare, and repeats it rather than enlarge the frame. */
Value *ProbeBuilder::load_base(GlobalVariable *chunk, size_t field_offset)
{
    LoadInst *base = load(pointer_to(getInt8Ty()), advance(chunk, getInt64(field_offset)));
    base->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(getContext(), {}));
    return base;
}

Value *ProbeBuilder::slot_address(const Slot &slot)
{
    return advance(load_base(slot.chunk, slot.base_offset), getInt64(slot.index));
}

Value *ProbeBuilder::gauge_address(GlobalVariable *any_chunk, size_t field_offset)
{
    return advance(load_base(any_chunk, offsetof(chunk, gauges)), getInt64(field_offset));
}

Value *ProbeBuilder::typed_address(Value *address, Type *type)
{
    /* ThreadSanitizer leaves other address spaces alone, and to the CPU they are all the same. */
    if (TSAN_IGNORES_NOSANITIZE &&
        GetInsertBlock()->getParent()->hasFnAttribute(Attribute::SanitizeThread))
        return CreateIntToPtr(CreatePtrToInt(address, getInt64Ty()), pointer_to(type, 1));
    return CreatePointerCast(address, pointer_to(type));
}

LoadInst *ProbeBuilder::load(Type *type, Value *address)
{
    return CreateLoad(type, typed_address(address, type));
}

void ProbeBuilder::store(Value *value, Value *address)
{
    CreateStore(value, typed_address(address, value->getType()));
}

void ProbeBuilder::call_runtime(StringRef name, ArrayRef<Value *> arguments,
                                CallingConv::ID convention)
{
    SmallVector<Type *> types;
    for (Value *argument : arguments)
        types.push_back(argument->getType());
    FunctionCallee callee =
        module().getOrInsertFunction(name, FunctionType::get(getVoidTy(), types, false));
    hide(callee.getCallee());
    cast<Function>(callee.getCallee()->stripPointerCasts())->setCallingConv(convention);

    CallInst *call = CreateCall(callee, arguments);
    call->setCallingConv(convention);
    call->setDoesNotThrow();
}

void ProbeBuilder::call_probe(StringRef name, ArrayRef<Value *> arguments)
{
#ifdef __x86_64__
    call_runtime(name, arguments, CallingConv::PreserveMost);
#else
    call_runtime(name, arguments, CallingConv::C);
#endif
}

} // namespace mobfuzz
