/* A probe loads a byte, changes it and stores it. In a tight loop each turn then waits about ten
 * cycles for the last one's store, which can be most of the loop's time. So the value is carried
 * from turn to turn in a register. It is still stored each time, in case the loop never ends well.
 */
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"

using namespace llvm;

namespace mobfuzz
{

/* More would push the program's own values out of their registers. */
constexpr size_t MAX_CARRIED = 4;

struct Update {
    LoadInst *load;
    StoreInst *store;
};

/* A call may run the same probes. So may an invoke that leads into the loop. */
static bool is_tight(const Loop &loop)
{
    auto is_call = [](const Instruction &each) {
        return isa<CallBase>(each) && !isa<IntrinsicInst>(each);
    };
    return loop.isInnermost() &&
           none_of(loop.blocks(), [&](BasicBlock *block) { return any_of(*block, is_call); }) &&
           all_of(predecessors(loop.getHeader()),
                  [](BasicBlock *before) { return isa<BranchInst>(before->getTerminator()); });
}

/* True for a constant distance from one of a chunk's bases. */
static bool is_fixed(const Value *address)
{
    const auto *step = dyn_cast<Instruction>(address);
    if (!step || !isa<CastInst, GetElementPtrInst, LoadInst>(step) || !is_instrumentation(*step))
        return isa<Constant>(address);
    return all_of(step->operand_values(), is_fixed);
}

static Value *uncast(Value *address)
{
    while (auto *cast = dyn_cast<CastInst>(address))
        address = cast->getOperand(0);
    return address;
}

/* Edges and sites, of which each has one probe. */
static void find_updates(BasicBlock &block, SmallVectorImpl<Update> &updates)
{
    DenseMap<Value *, LoadInst *> loads;
    for (Instruction &instruction : make_filter_range(block, is_instrumentation)) {
        Value *address = getLoadStorePointerOperand(&instruction);
        if (!address || !getLoadStoreType(&instruction)->isIntegerTy(8) || !is_fixed(address))
            continue;
        if (auto *load = dyn_cast<LoadInst>(&instruction))
            loads[uncast(address)] = load;
        else if (LoadInst *earlier = loads.lookup(uncast(address)))
            updates.push_back({ earlier, cast<StoreInst>(&instruction) });
    }
}

/* Repeats the instructions that compute a value, as far back as constants. */
static Value *repeat_before(Value *value, Instruction *place)
{
    auto *original = dyn_cast<Instruction>(value);
    if (!original)
        return value;
    Instruction *copy = original->clone();
    for (Use &operand : copy->operands())
        operand = repeat_before(operand, place);
    return ProbeBuilder(place).Insert(copy);
}

static void carry(const Loop &loop, Update update)
{
    SSAUpdater values;
    values.Initialize(update.load->getType(), "");
    for (BasicBlock *before : predecessors(loop.getHeader())) {
        if (!loop.contains(before))
            values.AddAvailableValue(before, repeat_before(update.load, before->getTerminator()));
    }
    values.AddAvailableValue(update.store->getParent(), update.store->getValueOperand());
    update.load->replaceAllUsesWith(values.GetValueInMiddleOfBlock(update.load->getParent()));
    update.load->eraseFromParent();
}

void carry_values_in_tight_loops(Function &function)
{
    if (function.hasOptNone())
        return;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder()) {
        if (!is_tight(*loop))
            continue;
        SmallVector<Update> updates;
        for (BasicBlock *block : loop->blocks())
            find_updates(*block, updates);
        if (BasicBlock *latch = loop->getLoopLatch(); latch && updates.size() > MAX_CARRIED)
            erase_if(updates, [&](Update each) {
                return !dominators.dominates(each.store->getParent(), latch);
            });
        if (updates.size() <= MAX_CARRIED)
            for_each(updates, [&](Update each) { carry(*loop, each); });
    }
}

} // namespace mobfuzz
