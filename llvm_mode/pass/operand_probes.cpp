/* Each probe tests gauges.log_operands, and out of line calls runtime/operands.c. */
#include <llvm/IR/Module.h>
#include <llvm/Support/MD5.h>

#include "llvm_mode/pass/operand_sites.h"
#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"
#include "protocol/instrumentation.h"

using namespace llvm;

namespace mobfuzz
{

static unsigned width_of(const Value *number)
{
    return (number->getType()->getScalarSizeInBits() + 7) / 8;
}

/* The optimiser may compare early, before the operands are defined. */
static Value *as_word(ProbeBuilder &builder, Value *number)
{
    Type *bits = builder.getIntNTy(number->getType()->getScalarSizeInBits());
    return builder.CreateZExt(builder.CreateBitCast(builder.CreateFreeze(number), bits),
                              builder.getInt64Ty());
}

static comparison_kind kind_of(const PairSite &site)
{
    if (site.left->getType()->isIntegerTy())
        return COMPARISON_INTEGERS;
    return isa<Constant>(site.right) ? COMPARISON_FLOAT_CONSTANT : COMPARISON_FLOATS;
}

static Value *as_bytes(ProbeBuilder &builder, Value *pointer)
{
    return builder.advance(pointer, builder.getInt64(0));
}

static Value *as_limit(ProbeBuilder &builder, Value *limit)
{
    return limit ? limit : builder.getInt64(OPERAND_MAX_BYTES);
}

static GlobalVariable *table_of(Module &module, const std::set<uint64_t> &constants)
{
    std::vector<uint64_t> list(constants.begin(), constants.end());
    Constant *values = ConstantDataArray::get(module.getContext(), list);
    auto *table = new GlobalVariable(module, values->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, values, "__mobfuzz_cases");
    table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    return table;
}

namespace
{

class OperandProbes
{
public:
    OperandProbes(Function &function, Chunks &chunks)
        : chunks(chunks),
          next_site(static_cast<uint32_t>(
              MD5Hash((function.getParent()->getSourceFileName() + function.getName()).str())))
    {
    }

    void add(const ConstantsSite &site)
    {
        ProbeBuilder builder(when_logging(site.place));
        note(site.value);
        Value *value = as_word(builder, site.value);
        if (site.constants.size() == 1) {
            log(builder, "__mobfuzz_log_integers", COMPARISON_CONSTANT, width_of(site.value),
                { value, builder.getInt64(*site.constants.begin()) });
            return;
        }
        Value *table = as_bytes(builder, table_of(builder.module(), site.constants));
        log(builder, "__mobfuzz_log_cases", COMPARISON_CONSTANT, width_of(site.value),
            { value, table, builder.getInt64(site.constants.size()) });
    }

    void add(const PairSite &site)
    {
        ProbeBuilder builder(when_logging(site.place));
        note(site.place);
        log(builder, "__mobfuzz_log_integers", kind_of(site), width_of(site.left),
            { as_word(builder, site.left), as_word(builder, site.right) });
    }

    void add(const CallSite &site)
    {
        ProbeBuilder builder(when_logging(site.call));
        note(site.call);
        log(builder, "__mobfuzz_log_bytes", site.is_text ? COMPARISON_TEXT : COMPARISON_MEMORY, 0,
            { as_bytes(builder, site.left), as_limit(builder, site.left_limit),
              as_bytes(builder, site.right), as_limit(builder, site.right_limit) });
    }

    void add(SequencesSite site)
    {
        ProbeBuilder builder(when_logging(site.place));
        SmallDenseMap<Value *, Value *> copies;
        auto current = [&](Value *value) { return copies.count(value) ? copies[value] : value; };
        for (Instruction *original : site.early) {
            Instruction *copy = original->clone();
            copy->dropUnknownNonDebugMetadata(); /* it may hold only where the original is */
            builder.Insert(copy);
            for (Use &operand : copy->operands())
                operand = current(operand);
            copies[original] = copy;
        }
        site.pair.left.address = current(site.pair.left.address);
        site.pair.right.address = current(site.pair.right.address);
        if (isa<CallBase>(site.place))
            note(site.place);
        log(builder, "__mobfuzz_log_sequences", COMPARISON_TEXT, 0,
            sequence_arguments(builder, site.pair));
    }

    LoggedSites logged;

private:
    /* Before the site is logged. A call's operands say more than its result, and come later. */
    void note(Value *compared)
    {
        logged[compared] = tag_site(comparison_tag(next_site, COMPARISON_CONSTANT, 0));
    }

    /* The sites at one place share a test. */
    Instruction *when_logging(Instruction *place)
    {
        Instruction *&end = logging_blocks[place];
        if (end)
            return end;
        end = when_requested(place, chunks, offsetof(gauges, log_operands));
        return end;
    }

    void log(ProbeBuilder &builder, StringRef probe, comparison_kind kind, unsigned width,
             ArrayRef<Value *> operands)
    {
        SmallVector<Value *> arguments = {
            builder.gauge_address(chunks.current(), 0),
            builder.getInt32(comparison_tag(next_site++, kind, width)),
        };
        append_range(arguments, operands);
        builder.call_probe(probe, arguments);
    }

    Chunks &chunks;
    uint32_t next_site;
    DenseMap<Instruction *, Instruction *> logging_blocks;
};

} // namespace

LoggedSites add_operand_probes(Function &function, Chunks &chunks)
{
    OperandSites sites = find_operand_sites(function);
    OperandProbes probes(function, chunks);
    for (const ConstantsSite &site : sites.constants)
        probes.add(site);
    for (const PairSite &site : sites.pairs)
        probes.add(site);
    for (const CallSite &site : sites.calls)
        probes.add(site);
    for (const SequencesSite &site : sites.sequences)
        probes.add(site);
    return probes.logged;
}

} // namespace mobfuzz
