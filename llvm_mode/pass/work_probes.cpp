/* Code that enters no function and turns no loop runs for a bounded time, so those two events
 * measure work well enough, at one instruction each. */
#include <llvm/Analysis/CFG.h>

#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"
#include "protocol/instrumentation.h"

using namespace llvm;

namespace mobfuzz
{

static void count_work(BasicBlock &block, Chunks &chunks)
{
    ProbeBuilder builder(probe_place(block));
    Value *address = builder.gauge_address(chunks.current(), offsetof(gauges, work));
    Value *work = builder.load(builder.getInt64Ty(), address);
    builder.store(builder.CreateAdd(work, builder.getInt64(1)), address);
}

void add_work_probes(Function &function, Chunks &chunks)
{
    /* Back edges also find the loops that goto makes, which have more than one way in. */
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> back_edges;
    FindFunctionBackedges(function, back_edges);
    SmallPtrSet<const BasicBlock *, 16> loop_heads;
    for (const auto &edge : back_edges)
        loop_heads.insert(edge.second);

    for (BasicBlock &block : function) {
        if (block.isEntryBlock() || loop_heads.contains(&block))
            count_work(block, chunks);
    }
}

} // namespace mobfuzz
