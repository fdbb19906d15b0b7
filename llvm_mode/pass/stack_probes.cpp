/* A probe samples the stack pointer itself. The address of a local would not do, since ASan moves
 * locals off the stack, and a running total would drift at every longjmp and exception. */
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/MD5.h>

#include "config.h"
#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"
#include "llvm_mode/pass/versions.h"
#include "protocol/instrumentation.h"

/* A function whose locals are smaller than this is probed only on its way to a call. Such a frame
 * cannot overflow a stack unless the function recurses. */
#define STACK_SMALL_FRAME_BYTES 256u

using namespace llvm;

namespace mobfuzz
{

struct Frame {
    uint64_t fixed_bytes = 0;
    SmallVector<AllocaInst *> growths; /* calls of alloca, and variable-length arrays */
};

static uint64_t element_bytes(const AllocaInst &local)
{
    const DataLayout &layout = local.getModule()->getDataLayout();
    return layout.getTypeAllocSize(local.getAllocatedType()).getKnownMinValue();
}

static Frame survey_frame(Function &function)
{
    Frame frame;
    for (Instruction &instruction : instructions(function)) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local && local->isStaticAlloca()) {
            uint64_t count = cast<ConstantInt>(local->getArraySize())->getZExtValue();
            frame.fixed_bytes += count * element_bytes(*local);
        } else if (local) {
            frame.growths.push_back(local);
        }
    }
    return frame;
}

static bool is_real_call(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && !isa<IntrinsicInst>(call) && !call->isInlineAsm();
}

/* The last block, outside all loops, that every path to a call goes through; nullptr in a leaf.
 * A fast path that returns early then pays for neither a probe nor a frame. */
static BasicBlock *block_before_calls(Function &function)
{
    DominatorTree dominators(function);
    BasicBlock *common = nullptr;
    for (BasicBlock &block : function) {
        if (dominators.isReachableFromEntry(&block) && any_of(block, is_real_call))
            common = common ? dominators.findNearestCommonDominator(common, &block) : &block;
    }
    LoopInfo loops(dominators);
    while (common && loops.getLoopFor(common))
        common = dominators.getNode(common)->getIDom()->getBlock();
    return common;
}

static Value *stack_pointer(ProbeBuilder &builder)
{
    return builder.CreatePtrToInt(save_stack(builder), builder.getInt64Ty());
}

/* The stack has just grown by count elements of element_size bytes. */
static void add_probe(Instruction *place, Value *count, uint64_t element_size, Chunks &chunks)
{
    ProbeBuilder test(place);
    Type *word = test.getInt64Ty();
    Value *low = test.load(word, test.gauge_address(chunks.current(), offsetof(gauges, stack_low)));
    Value *span =
        test.load(word, test.gauge_address(chunks.current(), offsetof(gauges, stack_span)));
    Value *is_outside = test.CreateICmpUGT(test.CreateSub(stack_pointer(test), low), span);

    ProbeBuilder visit(rarely_before(place, is_outside));
    auto name_hash = static_cast<uint32_t>(MD5Hash(place->getFunction()->getName()));
    Value *bytes =
        visit.CreateMul(visit.CreateZExtOrTrunc(count, word), visit.getInt64(element_size));
    visit.call_probe("__mobfuzz_visit_stack",
                     { stack_pointer(visit), visit.getInt32(name_hash), bytes });
}

void add_stack_probes(Function &function, Chunks &chunks)
{
    Frame frame = survey_frame(function);
    bool is_small = frame.fixed_bytes < STACK_SMALL_FRAME_BYTES && frame.growths.empty();
    if (BasicBlock *block = is_small ? block_before_calls(function) : &function.getEntryBlock()) {
        Value *one = ConstantInt::get(Type::getInt64Ty(function.getContext()), 1);
        add_probe(probe_place(*block), one, frame.fixed_bytes, chunks);
    }
    for (AllocaInst *growth : frame.growths)
        add_probe(growth->getNextNode(), growth->getArraySize(), element_bytes(*growth), chunks);
}

} // namespace mobfuzz
