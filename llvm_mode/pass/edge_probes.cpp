/* Once critical edges are split, counting blocks is counting edges. A block needs no counter when
 * its count is the sum of its neighbours', since a new path through it then shows in theirs. */
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/MD5.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"

using namespace llvm;

namespace mobfuzz
{

/* Edges of a computed goto or an asm goto, and those into landing pads, cannot be split. */
static void split_critical_edges(Function &function)
{
    auto options =
        CriticalEdgeSplittingOptions().setMergeIdenticalEdges().setIgnoreUnreachableDests();
    for (BasicBlock &block : function) {
        Instruction *terminator = block.getTerminator();
        if (!isa<BranchInst, SwitchInst, InvokeInst>(terminator) || suspends_coroutine(*terminator))
            continue;
        for (unsigned i = 0; i < terminator->getNumSuccessors(); i++)
            SplitCriticalEdge(terminator, i, options);
    }
}

/* What follows a call that exits or jumps away is then not taken for reached. */
static void split_after_calls(Function &function)
{
    SmallVector<Instruction *> calls;
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallInst>(&instruction);
        if (call && !call->isInlineAsm() && !call->isMustTailCall() && !call->doesNotReturn() &&
            call->getIntrinsicID() == Intrinsic::not_intrinsic &&
            !isGuaranteedToTransferExecutionToSuccessor(call))
            calls.push_back(call);
    }
    for (Instruction *call : calls) {
        call->getParent()->splitBasicBlock(call->getNextNode());
        call->getNextNode()->setDebugLoc(call->getDebugLoc());
    }
}

static bool never_runs(BasicBlock &block)
{
    return isa<UnreachableInst>(probe_place(block)) ||
           (pred_empty(&block) && !block.isEntryBlock());
}

static bool is_sum_of_predecessors(BasicBlock &block)
{
    return !pred_empty(&block) && !block.getUniquePredecessor() &&
           all_of(predecessors(&block),
                  [](BasicBlock *before) { return before->getUniqueSuccessor() != nullptr; });
}

/* Not so if the block makes a call that may exit, jump away or hang. */
static bool is_sum_of_successors(BasicBlock &block)
{
    return !succ_empty(&block) && isGuaranteedToTransferExecutionToSuccessor(&block) &&
           all_of(successors(&block),
                  [](BasicBlock *after) { return after->getUniquePredecessor() != nullptr; });
}

/* The two sums never rest on each other: one is for joins, the other for blocks before no join. A
 * run that crashes in mid-block breaks them. */
static node_kind kind_of(BasicBlock &block, bool counts_all_blocks)
{
    if (never_runs(block))
        return NODE_DEAD;
    if (counts_all_blocks)
        return NODE_COUNTED;
    if (is_sum_of_successors(block))
        return NODE_FORK;
    return is_sum_of_predecessors(block) ? NODE_JOIN : NODE_COUNTED;
}

/* A minimum, maximum or absolute value is arithmetic rather than a decision. */
static bool is_decision(SelectInst &select)
{
    Value *left = nullptr;
    Value *right = nullptr;
    return !select.getCondition()->getType()->isVectorTy() && !is_instrumentation(select) &&
           matchSelectPattern(&select, left, right).Flavor == SPF_UNKNOWN;
}

/* Stops at 255. Of the ways to say so, only this one becomes a compare and an add with carry. */
static void count_hit(ProbeBuilder &builder, Value *counter)
{
    Value *hits = builder.load(builder.getInt8Ty(), counter);
    Value *difference = builder.CreateBinaryIntrinsic(Intrinsic::usub_with_overflow, hits,
                                                      builder.getInt8(UINT8_MAX));
    Value *has_room = builder.CreateExtractValue(difference, 1);
    builder.store(builder.CreateAdd(hits, builder.CreateZExt(has_room, builder.getInt8Ty())),
                  counter);
}

static Slot count_block(BasicBlock &block, Chunks &chunks)
{
    ProbeBuilder builder(probe_place(block));
    Slot counter = chunks.take_edges(1);
    count_hit(builder, builder.slot_address(counter));
    return counter;
}

static void count_select(SelectInst &select, Chunks &chunks)
{
    ProbeBuilder builder(&select);
    /* The optimiser may compute a condition early, from values that are not defined yet. */
    Value *condition = builder.CreateFreeze(select.getCondition());
    Value *side = builder.CreateZExt(condition, builder.getInt64Ty());
    count_hit(builder, builder.advance(builder.slot_address(chunks.take_edges(2)), side));
}

BlockProofs add_edge_probes(Function &function, Chunks &chunks, unsigned percent,
                            bool counts_all_blocks)
{
    unsigned candidates = 0;
    auto is_sampled = [&] {
        return percent == 100 ||
               MD5Hash((function.getName() + " " + Twine(candidates++)).str()) % 100 < percent;
    };

    if (counts_all_blocks)
        split_after_calls(function);
    split_critical_edges(function);
    BlockProofs proofs;
    for (BasicBlock &block : function) {
        BlockProof &proof = proofs[&block] = { kind_of(block, counts_all_blocks), {} };
        if (proof.kind == NODE_COUNTED && is_sampled())
            proof.counter = count_block(block, chunks);
    }
    for (Instruction &instruction : instructions(function)) {
        auto *select = dyn_cast<SelectInst>(&instruction);
        if (select && is_decision(*select) && is_sampled())
            count_select(*select, chunks);
    }
    return proofs;
}

} // namespace mobfuzz
