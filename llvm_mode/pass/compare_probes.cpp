/* Integers are compared inline and without a branch. Calls go to a twin in runtime/compare.c. */
#include <llvm/IR/InstIterator.h>

#include "llvm_mode/pass/compare_sites.h"
#include "llvm_mode/pass/operand_library.h"
#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"

using namespace llvm;

namespace mobfuzz
{

static void probe_call(CallBase &call, Chunks &chunks)
{
    const ComparingFunction *known = comparing_function(call);
    if (!known)
        return;
    ProbeBuilder builder(&call);
    SmallVector<Value *> arguments(call.args());
    arguments.push_back(builder.slot_address(chunks.take_site()));
    builder.call_probe(known->probe, arguments);
}

/* A function that is compiled here has sites of its own. */
static void probe_library_call(CallBase &call, Chunks &chunks)
{
    const Function *callee = call.getCalledFunction();
    if (!callee || !callee->isDeclarationForLinker())
        return;
    std::optional<SequencePair> pair = library_operands(call);
    if (!pair || pair->container != CONTAINER_NONE)
        return;
    ProbeBuilder builder(&call);
    SmallVector<Value *> arguments = sequence_arguments(builder, *pair);
    arguments.push_back(builder.slot_address(chunks.take_site()));
    builder.call_probe(
        pair->is_search ? "__mobfuzz_search_sequence" : "__mobfuzz_compare_sequences", arguments);
}

/* The integer in the low lanes of a whole vector register. The other lanes are zero. */
static Value *as_byte_vector(ProbeBuilder &builder, Value *integer)
{
    unsigned lane_bits = integer->getType()->getIntegerBitWidth() <= 32 ? 32 : 64;
    Type *lane = builder.getIntNTy(lane_bits);
    Value *zeros = Constant::getNullValue(FixedVectorType::get(lane, 128 / lane_bits));
    Value *vector =
        builder.CreateInsertElement(zeros, builder.CreateZExt(integer, lane), uint64_t{ 0 });
    return builder.CreateBitCast(vector, FixedVectorType::get(builder.getInt8Ty(), 16));
}

/* On x86-64: pcmpeqb, pmovmskb and a table, since popcnt is not in the base instruction set. */
static Value *count_equal_bytes(ProbeBuilder &builder, const IntegerSite &site)
{
    Value *lanes = builder.CreateICmpEQ(as_byte_vector(builder, site.left),
                                        as_byte_vector(builder, site.right));
    /* The optimiser may compare early, before the operands are defined. */
    Value *bits = builder.CreateFreeze(builder.CreateBitCast(lanes, builder.getInt16Ty()));
    Value *counted =
        builder.CreateAnd(builder.CreateZExt(bits, builder.getInt64Ty()), site.counted_bytes);
    Value *table = runtime_variable(builder.module(), "__mobfuzz_bit_counts");
    return builder.load(builder.getInt8Ty(), builder.advance(table, counted));
}

static void probe_integers(Instruction &comparison, const IntegerSite &site, Chunks &chunks)
{
    ProbeBuilder builder(&comparison);
    Value *matched = count_equal_bytes(builder, site);
    Value *address = builder.slot_address(chunks.take_site());
    Value *best = builder.load(builder.getInt8Ty(), address);
    builder.store(builder.CreateBinaryIntrinsic(Intrinsic::umax, best, matched), address);
}

void add_compare_probes(Function &function, Chunks &chunks)
{
    for (Instruction &instruction : instructions(function)) {
        if (!isa<CallBase, ICmpInst, SwitchInst>(instruction) || is_instrumentation(instruction))
            continue;
        if (auto *call = dyn_cast<CallBase>(&instruction)) {
            probe_call(*call, chunks);
            probe_library_call(*call, chunks);
        }
        for (const IntegerSite &site : integer_sites(instruction))
            probe_integers(instruction, site, chunks);
    }
}

} // namespace mobfuzz
