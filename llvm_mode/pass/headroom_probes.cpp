/* Each group of probes tests gauges.measures_headroom, and out of line calls runtime/headroom.c. */
#include <llvm/IR/Module.h>

#include "llvm_mode/pass/headroom_sites.h"
#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"
#include "protocol/instrumentation.h"

using namespace llvm;

namespace mobfuzz
{

/* The optimiser may compute a value early, from others that are not defined yet. */
static Value *as_word(ProbeBuilder &builder, Value *value, bool is_signed = false)
{
    if (value->getType()->isPointerTy())
        value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    if (!isa<Constant>(value))
        value = builder.CreateFreeze(value);
    return builder.CreateIntCast(value, builder.getInt64Ty(), is_signed);
}

static Value *address_of(ProbeBuilder &builder, const Term &term)
{
    if (term.constant == 0)
        return as_word(builder, term.first);
    auto *whole = cast<GEPOperator>(term.first);
    SmallVector<Value *> indices(whole->idx_begin(), whole->idx_begin() + term.constant);
    return as_word(builder, builder.CreateGEP(whole->getSourceElementType(),
                                              whole->getPointerOperand(), indices));
}

static Value *compute(ProbeBuilder &builder, const Term &term)
{
    Value *result = builder.getInt64(term.constant);
    switch (term.kind) {
    case Term::NUMBER:
        break;
    case Term::SIGNED:
        return as_word(builder, term.first, /*is_signed=*/true);
    case Term::PRODUCT:
        for (Value *factor : { term.first, term.second })
            result = factor ? builder.CreateMul(as_word(builder, factor), result) : result;
        break;
    case Term::ADDRESS:
        return address_of(builder, term);
    case Term::OFFSET:
        return builder.CreateSub(as_word(builder, term.second), address_of(builder, term));
    }
    return result;
}

static Value *calls_presumed_callee(ProbeBuilder &builder, const HeadroomProbe &probe)
{
    CallBase *call = probe.indirect_call;
    FunctionCallee presumed =
        builder.module().getOrInsertFunction(probe.presumed_callee, call->getFunctionType());
    return builder.CreateICmpEQ(as_word(builder, call->getCalledOperand()),
                                as_word(builder, presumed.getCallee()));
}

static void add_probe(ProbeBuilder &builder, const HeadroomProbe &probe, Chunks &chunks)
{
    SmallVector<Value *> arguments = { builder.gauge_address(chunks.current(), 0) };
    if (probe.has_score)
        arguments.push_back(builder.slot_address(chunks.take_headroom_site()));
    size_t first = arguments.size();
    for (const Term &term : probe.arguments)
        arguments.push_back(compute(builder, term));
    if (probe.indirect_call)
        arguments[first] = builder.CreateSelect(calls_presumed_callee(builder, probe),
                                                arguments[first], builder.getInt64(0));
    builder.call_probe(probe.name, arguments);
}

bool add_headroom_probes(Function &function, Chunks &chunks)
{
    std::vector<HeadroomGroup> groups = find_headroom_sites(function);
    for (const HeadroomGroup &group : groups) {
        ProbeBuilder builder(
            when_requested(group.place, chunks, offsetof(gauges, measures_headroom)));
        for (const HeadroomProbe &probe : group.probes)
            add_probe(builder, probe, chunks);
    }
    return !groups.empty();
}

} // namespace mobfuzz
