/* Most runs ask for neither headroom nor operands, and the tests of those flags would cost them
 * several percent. So the body gets a copy without the tests, and the entry chooses. Both are in
 * one function, and so have one name and one frame: the stack overflows at the same depth in
 * either. */
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"
#include "protocol/instrumentation.h"

using namespace llvm;

namespace mobfuzz
{

static const char REQUEST_TEST[] = "mobfuzz.request";

Instruction *when_requested(Instruction *place, Chunks &chunks, size_t flag_offset)
{
    ProbeBuilder test(place);
    BasicBlock *before = place->getParent();
    Value *flag = test.load(test.getInt32Ty(), test.gauge_address(chunks.current(), flag_offset));
    Instruction *end = rarely_before(place, test.CreateIsNotNull(flag));
    before->getTerminator()->setMetadata(REQUEST_TEST, MDNode::get(place->getContext(), {}));
    return end;
}

/* Assembly may define a label, and a coroutine that is yet to be cut up has only one beginning. */
static bool must_be_unique(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && (call->cannotDuplicate() || call->isInlineAsm() ||
                    (isa<IntrinsicInst>(call) &&
                     call->getCalledFunction()->getName().contains("llvm.coro.")));
}

/* A function around a persistent loop is entered once for many runs. */
static bool may_outlast_a_run(const Function &function)
{
    return function.getName() == "main" ||
           function.getParent()->getFunction("__afl_persistent_loop") != nullptr;
}

/* Unoptimised, the copy would have its own slots in the frame. */
static bool can_copy(Function &function)
{
    return !function.hasOptNone() && !may_outlast_a_run(function) &&
           none_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); }) &&
           none_of(instructions(function), must_be_unique);
}

static void drop_request_test(BasicBlock &block)
{
    if (!block.getTerminator()->getMetadata(REQUEST_TEST))
        return;
    Instruction *branch = block.getTerminator();
    Value *condition = branch->getOperand(0);
    branch->setOperand(0, ConstantInt::getFalse(block.getContext()));
    ConstantFoldTerminator(&block);
    RecursivelyDeleteTriviallyDeadInstructions(condition);
}

void add_quiet_version(Function &function, Chunks &chunks)
{
    if (!can_copy(function))
        return;
    BasicBlock &entry = function.getEntryBlock();
    BasicBlock *body = entry.splitBasicBlock(probe_place(entry));
    SmallVector<BasicBlock *> originals(drop_begin(make_pointer_range(function)));
    SmallVector<BasicBlock *> copies;
    ValueToValueMapTy copy_of;
    for (BasicBlock *block : originals) {
        copies.push_back(CloneBasicBlock(block, copy_of, "", &function));
        copy_of[block] = copies.back();
    }
    remapInstructionsInBlocks(copies, copy_of);

    Instruction *jump = entry.getTerminator();
    ProbeBuilder test(jump);
    Value *flag = test.gauge_address(chunks.current(), offsetof(gauges, is_quiet));
    Instruction *detour =
        rarely_before(jump, test.CreateIsNull(test.load(test.getInt32Ty(), flag)));
    detour->setSuccessor(0, body);
    jump->setSuccessor(0, cast<BasicBlock>(copy_of[body]));

    for (BasicBlock *copy : copies)
        drop_request_test(*copy);
    EliminateUnreachableBlocks(function);
}

} // namespace mobfuzz
