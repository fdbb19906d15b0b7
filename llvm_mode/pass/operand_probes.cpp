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

static unsigned width_of(const Value *integer)
{
    return (integer->getType()->getIntegerBitWidth() + 7) / 8;
}

/* The optimiser may compare early, before the operands are defined. */
static Value *as_word(ProbeBuilder &builder, Value *integer)
{
    return builder.CreateZExt(builder.CreateFreeze(integer), builder.getInt64Ty());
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
        log(builder, "__mobfuzz_log_integers", COMPARISON_INTEGERS, width_of(site.left),
            { as_word(builder, site.left), as_word(builder, site.right) });
    }

    void add(const CallSite &site)
    {
        ProbeBuilder builder(when_logging(site.call));
        log(builder, "__mobfuzz_log_bytes", site.is_text ? COMPARISON_TEXT : COMPARISON_MEMORY, 0,
            { as_bytes(builder, site.left), as_limit(builder, site.left_limit),
              as_bytes(builder, site.right), as_limit(builder, site.right_limit) });
    }

private:
    Instruction *when_logging(Instruction *place)
    {
        ProbeBuilder test(place);
        Value *flag = test.gauge_address(chunks.current(), offsetof(gauges, log_operands));
        return rarely_before(place, test.CreateIsNotNull(test.load(test.getInt32Ty(), flag)));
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
};

} // namespace

void add_operand_probes(Function &function, Chunks &chunks)
{
    OperandSites sites = find_operand_sites(function);
    OperandProbes probes(function, chunks);
    for (const ConstantsSite &site : sites.constants)
        probes.add(site);
    for (const PairSite &site : sites.pairs)
        probes.add(site);
    for (const CallSite &site : sites.calls)
        probes.add(site);
}

} // namespace mobfuzz
